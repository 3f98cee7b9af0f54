"""The editor for how long a run trains."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QWidget

from dragoman.core.training.options import Budget
from dragoman.gui.form_widgets import ValueComboBox, set_accessible_name
from dragoman.gui.widgets import create_row_layout, format_tooltip

_UNITS = ("minutes", "epochs", "steps")


class BudgetEditor(QWidget):
    budget_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.amount = set_accessible_name(QDoubleSpinBox(maximum=9_999_999), "Training budget")
        self.unit = ValueComboBox("Budget unit", [(unit, unit) for unit in _UNITS], 6)
        self.setToolTip(
            format_tooltip(
                "Minutes are for the whole run. Epochs and steps are for each network, "
                "and reproduce the same model from the same seed."
            )
        )
        self.amount.setMinimumWidth(self.fontMetrics().horizontalAdvance("000000000000"))
        self.setFocusProxy(self.amount)
        self.setLayout(create_row_layout(self.amount, self.unit))
        self.amount.valueChanged.connect(self.budget_changed)
        self.unit.currentIndexChanged.connect(self._on_unit_changed)
        self._on_unit_changed()

    def get_budget(self) -> Budget:
        return Budget(self.amount.value(), self.unit.get_value())

    def set_budget(self, budget: Budget) -> None:
        self.unit.select_value(budget.unit)
        self.amount.setValue(budget.amount)

    def _on_unit_changed(self) -> None:
        decimal_count = 1 if self.unit.get_value() == "minutes" else 0
        with QSignalBlocker(self.amount):
            self.amount.setDecimals(decimal_count)
            self.amount.setMinimum(10**-decimal_count)
        self.budget_changed.emit()
