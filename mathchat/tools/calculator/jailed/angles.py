"""Settles the one unit of an equation's angles, or asks for it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import sympy as sp

from .checking import WAVE_TYPES
from .vocabulary import ReadError, Value, letters_in

_ARC_TYPES = (sp.asin, sp.acos, sp.atan, sp.acot, sp.asec, sp.acsc)
# Nobody shifts a wave by as many radians as this, or ends a range at 30 or 90 of them.
_LARGEST_SHIFT = 10
_LIKELY_DEGREES = {
    *range(30, 180, 15),
    *range(70, 180, 10),
    *range(180, 1081),
    *range(1080, 3601, 45),
} - {100}
_ONE_UNIT = "Write all angles in degrees, or all in radians"


class Degrees(sp.Function):  # type: ignore[misc]
    """A number with a degree mark. It is for showing and looking at, not for solving."""

    def _eval_evalf(self, bits: int) -> Value:
        return self.args[0]._eval_evalf(bits)

    def _sympystr(self, printer: Any) -> str:
        return self._written(printer._print, "({})") + "°"

    def _latex(self, printer: Any, exp: str = "") -> str:
        text = self._written(printer._print, r"\left({}\right)") + r"^{\circ}"
        return f"{{{text}}}^{{{exp}}}" if exp else text

    def _written(self, write: Callable[[Value], str], brackets: str) -> str:
        number = self.args[0].replace(Degrees, lambda inner: inner)
        if number.is_Rational and number.q > 1 and 10_000 % number.q == 0:
            return f"{float(number):.15g}"  # As in 22.5°.
        is_bare = number.is_Symbol or number.is_Integer or number.is_Float
        return write(number) if is_bare else brackets.format(write(number))


class _Angle(Degrees):
    """The argument of a sine or its like, whether or not it was marked."""


@dataclass(frozen=True)
class Unit:
    """What the reader makes of a degree mark, a sine's argument, and an arcsine."""

    marked: Callable[[Value], Value]
    angle: Callable[[Value], Value]
    arc: Callable[..., Value]


def _same(value: Value) -> Value:
    return value


def _in_radians(degrees: Value) -> Value:
    return sp.expand_mul(degrees * sp.pi / 180)


RADIANS = Unit(_in_radians, _same, lambda arc, value: arc(value))
DEGREES = Unit(_same, _in_radians, lambda arc, value: arc(value) * 180 / sp.pi)
AS_WRITTEN = Unit(Degrees, _Angle, lambda arc, value: arc(value, evaluate=False))


def has_angles(written: list[Value]) -> bool:
    """Whether statements that were read `AS_WRITTEN` have any."""
    return bool(sp.Tuple(*written).has(Degrees, *_ARC_TYPES))


def angle_letters(written: list[Value]) -> set[Value]:
    """The letters that stand for angles: in a sine, under a mark, or added to such a one."""
    letters = letters_in(sp.Tuple(*written).atoms(Degrees))
    for terms in _sums_of_angles(written, letters):
        letters |= {term for term in terms if term.is_Symbol}
    return letters


def in_degrees(written: list[Value], said: set[str]) -> bool:
    """Whether equations are in degrees. `said` holds the units that their marks and words name."""
    arguments = [angle.args[0] for angle in sp.Tuple(*written).atoms(_Angle)]
    ends = [
        constant
        for terms in _sums_of_angles(written, letters_in(arguments))
        for constant in terms.get(sp.S.One, ())
    ]
    has_pi = sp.Tuple(*arguments, *ends).has(sp.pi)
    if "degrees" in said:
        if "radians" in said or has_pi:
            sign = "radians" if "radians" in said else "an angle with π, which suggests radians"
            raise ReadError(f"it has degrees, and also {sign}. Which is meant? {_ONE_UNIT}")
        for relation in written:
            _refuse_mixing(relation)
            _refuse_arc_length(relation, angle_letters(written))
        return True
    shifts = [sp.expand(argument).as_coeff_Add()[0] for argument in arguments]
    if sp.Tuple(*written).has(*_ARC_TYPES):
        shifts += ends
    likely = [abs(shift) for shift in shifts if shift.is_Rational and abs(shift) >= _LARGEST_SHIFT]
    likely += [abs(end) for end in ends if end.is_Integer and abs(int(end)) in _LIKELY_DEGREES]
    if likely and not (has_pi or said):
        number = f"{float(max(likely)):g}"
        raise ReadError(
            f"is {number} in degrees or in radians? Write {number}° (or {number} deg), "
            "or add 'in radians'"
        )
    return False


def expression_unit(written: list[Value], said: set[str]) -> Unit:
    """The unit for an expression with degrees in it.

    Beside π, letters or lengths, as in 60° - sin 60°, a mark stands for its value of π/180.
    """
    whole = sp.Tuple(*written)
    angles = whole.atoms(_Angle)
    if not (angles or whole.has(*_ARC_TYPES)) or "radians" in said or sp.Tuple(*angles).has(sp.pi):
        return RADIANS
    is_alone = not (letters_in(angles) or _outside(WAVE_TYPES, whole).has(Degrees))
    return DEGREES if is_alone or not whole.atoms(Degrees) - angles else RADIANS


def _sums_of_angles(
    written: list[Value], letters: set[Value]
) -> Iterator[dict[Value, list[Value]]]:
    """The statements that add up or bound angles: the numbers before each of their terms."""
    for relation in written:
        if relation.is_Relational and not _outside(_ARC_TYPES, *relation.args).has(*WAVE_TYPES):
            terms: dict[Value, list[Value]] = {}
            for term in (part for side in relation.args for part in sp.Add.make_args(side)):
                varying = (*term.free_symbols, Degrees, *_ARC_TYPES)
                number, rest = term.as_independent(*varying, as_Add=False)
                terms.setdefault(rest, []).append(number)
            if any(term in letters or isinstance(term, (Degrees, *_ARC_TYPES)) for term in terms):
                yield terms


def _refuse_mixing(relation: Value) -> None:
    """An angle that is added to a ratio may be its number of degrees, or its measure in radians."""
    for side in relation.args:
        terms = sp.Add.make_args(side)
        has_wave = any(isinstance(term.as_coeff_Mul()[1], WAVE_TYPES) for term in terms)
        if has_wave and any(isinstance(term.as_coeff_Mul()[1], Degrees) for term in terms):
            raise ReadError("it adds degrees to a ratio. Put the angle in brackets: sin(x + 30°)")
    angles = relation.atoms(_Angle)
    numbers = letters_in(relation.atoms(Degrees) - angles)
    for x in sorted(letters_in(angles) - numbers, key=str):
        if _outside(WAVE_TYPES, *relation.args).has(x):
            raise ReadError(
                f"{x} is both an angle and a number. If it is the number of degrees, write "
                f"sin({x}°) and the like. If it is in radians, leave out the degree marks"
            )


def _refuse_arc_length(relation: Value, angles: set[Value]) -> None:
    """Formulas such as s = rθ hold for the angle's measure in radians."""
    for product in () if relation.has(Degrees) else relation.atoms(sp.Mul):
        if (own := product.free_symbols & angles) and product.free_symbols - angles:
            angle = min(map(str, own))
            raise ReadError(
                f"{angle} is in degrees, and multiplies another letter. For its measure in "
                "radians, as in s = rθ, give it in radians; for its number, leave out the mark"
            )


def _outside(kinds: tuple[type, ...], *values: Value) -> Value:
    """What is left of the values without their functions of these kinds."""
    whole = sp.Tuple(*values)
    return whole.xreplace({part: sp.Dummy() for part in whole.atoms(*kinds)})
