from .catalogue import datasets as datasets
from .catalogue import fetch as fetch
from .catalogue import load as load
from .segments import segment as segment
from .table import read_table as read_table
from .writing import write_tsv as write_tsv
