"""One function for each public data set. None ever falls back to simulated data."""

from helpers.datasets._courses import bsubtilis, cold, dream4, heat
from helpers.datasets._files import cache_folder, fetch, project_table, registry
from helpers.datasets._genes import (
    ath1_probes,
    descriptions,
    go_annotations,
    loci,
    symbols,
    transcription_factors,
)
from helpers.datasets._gold import atregnet, atrm, dap_seq, genome_assays, nitrate_assays
from helpers.datasets._iron import iron_co2_counts, iron_deficiency, iron_ph_counts
from helpers.datasets._nitrate import (
    hormone_lists,
    nitrate_arrays,
    nitrate_model_genes,
    nitrate_rnaseq,
    nitrate_root_counts,
    wang_nitrate_genes,
)
from helpers.datasets._stress import Compendium, compendium
