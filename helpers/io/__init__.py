"""Read a researcher's own files, and write networks for other programs."""

from helpers._core.atomic import open_atomic as replacing
from helpers._core.gene_ids import spelled_as
from helpers.io._design import AmbiguousDesignError
from helpers.io._experiment import describe, read_design, read_expression
from helpers.io._genes import read_regulators
from helpers.io._geo import read_series_matrix
from helpers.io._names import design_from_names
from helpers.io._networks import read_edges, read_gold, read_prior
from helpers.io._scale import to_log2
from helpers.io._write import FORMATS, write_edges, write_table
