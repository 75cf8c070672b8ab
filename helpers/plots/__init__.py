"""Draw results in one style. Each function takes ``ax`` and computes no result."""

from helpers.plots._charts import (
    precision_recall,
    profiles,
    score_bands,
    score_intervals,
    treated_and_control,
)
from helpers.plots._graphs import network, two_layers
from helpers.plots._matrices import dissimilarity_tables, heatmap, influence_matrix, overlap_matrix
from helpers.plots._modules import cluster_rings, module_map
from helpers.plots._samples import replicate_agreement, sample_components
from helpers.plots._stages import interval_counts, qpcr_bars, stage_clusters
from helpers.plots._style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SIGN_COLOURS,
    SKY,
    mark_simulated,
    use_style,
)
