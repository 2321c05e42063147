import fastslow as fs


@fs.hookimpl
def fastslow_tests() -> list[fs.Test]:
    return []
