"""Do groups differ in their fast-slow effect, and which items behave differently in them?"""
