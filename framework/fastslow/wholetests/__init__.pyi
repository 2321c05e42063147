from .comparison import WholeComparison as WholeComparison
from .comparison import compare_whole as compare_whole
from .fit import WholeFit as WholeFit
from .fit import critical_z as critical_z
from .fit import linked_sets as linked_sets
