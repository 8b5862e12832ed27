# Subjects for --handler=LIB:SYMBOL: one right handler, and many that are wrong in one way each.
