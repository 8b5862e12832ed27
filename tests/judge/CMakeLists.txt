# The judge is pure, so these tests give it made-up observations.
