"""The registry of inference methods: each is a module of ``helpers`` with a function ``infer``.

None is imported here, so that ``grn --help`` stays fast.
"""

METHODS = frozendict(
    cdaa="alignment of successive waves of one time course (Koryachko 2015)",
    meta="correlations that hold in several groups, such as tissues (Srivastava 2010)",
    ssm="state-space model of a short time course (Krouk 2010)",
    kalman="sparse state-space model; the default for time courses",
    partial="shrinkage partial correlation; the default without times",
    supervised="extension of a known network; the default with --prior",
)
