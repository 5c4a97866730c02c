"""The text that Spark makes of what a plain UDF returns for a string, which is the type when none is declared."""

import decimal
import math
from typing import Any


def java_text(value: Any) -> str:
    if value is None:
        return "null"
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, float):
        return _double_text(float(value))
    if isinstance(value, list | tuple | set):
        return f"[{', '.join(map(java_text, value))}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{java_text(key)}={java_text(item)}" for key, item in value.items()) + "}"
    if isinstance(value, bytes | bytearray):
        return value.decode()
    return str(value)


def _double_text(number: float) -> str:
    if not math.isfinite(number):
        return str(decimal.Decimal(number))
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return repr(number)
    digits, exponent = f"{decimal.Decimal(repr(number)).normalize():e}".split("e")
    return f"{digits if '.' in digits else digits + '.0'}E{int(exponent)}"
