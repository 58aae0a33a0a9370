"""The base class of the Identify algorithms."""

from __future__ import annotations

from typing import TYPE_CHECKING, ClassVar

from ufa.algorithms.support.base import Algorithm
from ufa.algorithms.support.dialogs import shared_parameters as shared
from ufa.algorithms.support.dialogs.parameters import Parameter
from ufa.core.i18n import tr

if TYPE_CHECKING:
    from ufa.algorithms.support.job import Job
    from ufa.algorithms.support.layers.unit_layer import UnitLayer
    from ufa.algorithms.support.sources.city import City
    from ufa.core.learning.labels import Labels
    from ufa.core.learning.method import Features, Settings
    from ufa.core.learning.outcome import Outcome
    from ufa.core.report.blocks import Section


class IdentifyAlgorithm(Algorithm):
    """A subclass names its method, declares its sources and settings, and makes the features.

    Apply Saved Model and Compare Methods call `features` too, with a job of their own. So it reads
    layers through `city`, and every choice that shapes the features from `settings`.
    """

    # The `core.learning.method.Method`, as "module:Class".
    method: ClassVar[str]
    # The parameter of the layer that is classified.
    subject: ClassVar[str] = "UNITS"
    needs_labels: ClassVar[bool] = False
    # Compare Methods runs the method when it has all of `requires`, and any of `sources`.
    requires: ClassVar[tuple[str, ...]] = ()
    sources: ClassVar[tuple[str, ...]]
    numbers: ClassVar[dict[str, str]] = {
        "ACCURACY": tr("Overall accuracy, out of fold"),
        "KAPPA": tr("Kappa, out of fold"),
    }

    def source_parameters(self) -> list[Parameter]:
        """The evidence layers, and what it takes to read them."""
        raise NotImplementedError

    def method_parameters(self) -> list[Parameter]:
        """The settings. They go to the method, and into a saved model."""
        raise NotImplementedError

    def features(self, city: City, settings: Settings) -> Features:
        raise NotImplementedError

    def subject_parameters(self) -> list[Parameter]:
        return [shared.units(), shared.label_field(optional=not self.needs_labels)]

    def subject_layer(self, job: Job) -> UnitLayer:
        from ufa.algorithms.support.layers.unit_layer import UnitLayer

        return UnitLayer(job, self.subject)

    def write_more(self, city: City, outcome: Outcome) -> None:
        """Hand over the algorithm's own further outputs."""

    def sections(self, city: City, labels: Labels, outcome: Outcome) -> list[Section]:
        """Report sections that need geometry or out-of-fold results, which the method lacks."""
        return []

    def parameters(self) -> list[Parameter]:
        return [
            *self.subject_parameters(),
            *self.source_parameters(),
            *self.method_parameters(),
            *shared.folds(self.subject),
            *shared.prefix(),
            *shared.seed(),
            shared.units_output(tr("Functions")),
            shared.report(),
            shared.model_output(),
        ]

    def execute(self, job: Job) -> None:
        from ufa.algorithms.support.methods.identification import identify

        identify(self, job)
