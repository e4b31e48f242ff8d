from .measures import diversity as diversity
from .measures import minmax_jaccard as minmax_jaccard
from .selection import select as select
from .texts import describe as describe
