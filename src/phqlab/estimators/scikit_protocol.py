"""What scikit-learn asks of a regressor, without importing it: that would take longer than scoring."""

from dataclasses import fields
from typing import TYPE_CHECKING, Any, ClassVar, Self

from numpy.typing import ArrayLike

if TYPE_CHECKING:
    from sklearn.utils import Tags


class ScikitRegressor:
    """Lets `clone`, `Pipeline` and the searches take a dataclass that has `fit` and `predict`."""

    __dataclass_fields__: ClassVar[dict[str, Any]]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters by name. With `deep`, also those of a parameter that is an estimator."""
        params = {name: getattr(self, name) for name in sorted(each.name for each in fields(self))}
        inner = {name: each for name, each in params.items() if deep and hasattr(each, "get_params")}
        return params | {f"{n}__{k}": v for n, each in inner.items() for k, v in each.get_params().items()}

    def set_params(self, **params: Any) -> Self:
        """Change parameters, named as by `get_params`."""
        known = self.get_params(deep=False)
        for key in sorted(params):  # an estimator comes before its own parameters
            name, _, inner = key.partition("__")
            if name not in known:
                raise ValueError(f"Invalid parameter '{name}' for {self!r}. It has: {', '.join(known)}.")
            if inner:
                getattr(self, name).set_params(**{inner: params[key]})
            else:
                setattr(self, name, params[key])
        return self

    def predict(self, X: Any) -> Any:
        """An estimate for each of `X`."""
        raise NotImplementedError

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """R² of the predictions, which is what a search goes by unless it is given a `scoring`."""
        from sklearn.metrics import r2_score

        return r2_score(y, self.predict(X), sample_weight=sample_weight)

    def get_metadata_routing(self) -> object:
        """That of any regressor, for scikit-learn's routing of metadata such as `groups`."""
        from sklearn.utils.metadata_routing import MetadataRequest

        request = MetadataRequest(owner=type(self).__name__)
        request.score.add_request(param="sample_weight", alias=None)
        return request

    def __sklearn_tags__(self) -> "Tags":
        from sklearn.utils import RegressorTags, Tags, TargetTags

        return Tags("regressor", TargetTags(required=True), regressor_tags=RegressorTags())

    def __repr__(self) -> str:
        usual = {each.name: repr(each.default) for each in fields(self)}
        given = {name: repr(value) for name, value in self.get_params(deep=False).items()}
        return f"{type(self).__name__}({', '.join(f'{n}={v}' for n, v in given.items() if v != usual[n])})"
