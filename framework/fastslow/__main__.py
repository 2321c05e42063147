from fastslow.cli import main

main(prog_name="fastslow")
