"""`phqlab.load_model`."""

from typing import TYPE_CHECKING, Annotated

from phqlab.core.extras import require_extra
from phqlab.interface import options
from phqlab.interface.signatures import Option, documented

if TYPE_CHECKING:
    from phqlab.estimators.model import Model


@documented
def load_model(
    folder: Annotated[
        options.File | None,
        Option("The folder that `train` wrote, or its ``model`` subfolder. The starter by default."),
    ] = None,
) -> "Model":
    """Open a saved model.

    Returns
    -------
    Model
        The fitted estimator with its calibration and card, which `score` and `serve` take as `model`.

    Examples
    --------
    >>> load_model().name
    'default'
    """
    require_extra("score", "phqlab's load_model")
    from phqlab.zoo import saving

    return saving.load_model(folder)
