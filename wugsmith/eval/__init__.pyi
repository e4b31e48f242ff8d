from .bootstrap import interval as interval
from .bootstrap import paired_test as paired_test
