# Tests that run the built command.
