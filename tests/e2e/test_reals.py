"""Reals are written in their shortest form, which Python's repr() also gives."""

import math
import random
import struct


def samples():
    rng = random.Random(15)
    any_bits = [struct.unpack("d", rng.randbytes(8))[0] for _ in range(2000)]
    decimals = [round(rng.uniform(-9, 9) * 10 ** (i % 15), i % 6) for i in range(2000)]
    powers = [10.0**exponent for exponent in range(-8, 20)]
    near = [math.nextafter(power, towards) for power in powers for towards in (0, math.inf)]
    extremes = [-0.0, 5e-324, -2.2250738585072014e-308, -1.7976931348623157e308]
    return sorted(filter(math.isfinite, any_bits + decimals + powers + near + extremes))


def shortest(real):
    """As with printf's %g, there is no exponent where all 17 digits are significant."""
    text = repr(real)
    return f"{real:.1f}" if text.endswith("e+16") and len(repr(abs(real))) == 22 else text


def test_the_daemon_and_gqctl_write_the_shortest_digits(gqctl, tmp_path):
    keys = samples()
    (tmp_path / "keys.txt").write_text("".join(f"{key!r}\n" for key in keys))
    expected = [shortest(key) for key in keys]
    written = gqctl("sort", "keys.txt", "-o", "-").stdout.split()[1:]
    assert [row.split(",")[0] for row in written] == expected
    printed = gqctl("sort", "keys.txt").stdout
    assert printed.split('"keys":[')[1].split("]")[0].split(",") == expected
