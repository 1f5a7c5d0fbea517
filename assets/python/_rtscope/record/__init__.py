"""Notes what a test uses. Start with `recorder`.

A test must not be able to tell that it is recorded. It may have replaced any function of the standard
library, so the code here calls only built-in functions that it took hold of when it was imported.
Each module also has a copy of the built-in names, in `__builtins__`.
"""
