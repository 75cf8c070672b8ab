"""The analyses of one experiment, as the ``grn`` command runs them."""

from helpers._methods import METHODS
from helpers.workflow._analyses import find_responses, infer
from helpers.workflow._fetching import copy_example, fetch
from helpers.workflow._inputs import read
from helpers.workflow._logging import notes
from helpers.workflow._scoring import score
