import subprocess
import sys


def test_a_change_to_an_inlined_function_is_not_hidden_by_the_cache(tmp_path):
    # The digest follows only modules of the package, so these two pose as some.
    header = "from dmc_widgets.numerics.jit import compiled, inlined\n"
    (tmp_path / "outer.py").write_text(
        header + "from dmc_widgets.inner import part\n@compiled\ndef whole(): return part()"
    )
    script = f"import dmc_widgets; dmc_widgets.__path__.append({str(tmp_path)!r})\n"
    script += "from dmc_widgets.outer import whole; print(whole())"
    for value in ("1", "22"):
        (tmp_path / "inner.py").write_text(header + f"@inlined\ndef part(): return {value}")
        assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == value
