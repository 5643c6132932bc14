from ._annealing import simulated_annealing as simulated_annealing
from ._bees import bee_colony as bee_colony
from ._foraging import bacterial_foraging as bacterial_foraging
from ._genetic import genetic_algorithm as genetic_algorithm
from ._search import Result as Result
from ._search import as_generator as as_generator
