__version__ = "0.1.0"
from regress.errors import RegressError, RegressWarning
