"""`phqlab.estimator`."""

from typing import TYPE_CHECKING, Annotated

from phqlab.core.extras import require_extra
from phqlab.interface.signatures import Option, documented

if TYPE_CHECKING:
    from phqlab.estimators.contract import Estimator


@documented
def estimator(
    name: Annotated[str, Option("A name from `models()`.")] = "default",
    **params: Annotated[object, Option("The model's settings, such as `scale`.")],
) -> "Estimator":
    """Make one of phqlab's models, for use with scikit-learn's own tools.

    Returns
    -------
    Estimator
        An unfitted scikit-learn regressor. `dataset` makes its `X` and `y`.

    Examples
    --------
    >>> estimator(scale="phq8", objective="ccc").get_params()["objective"]
    'ccc'
    """
    require_extra("score", "phqlab's estimator")
    from phqlab.zoo.registry import find_recipe

    return find_recipe(name).build(**params)
