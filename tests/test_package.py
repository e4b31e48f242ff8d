import subprocess
import sys


def test_every_public_name_resolves_in_a_fresh_process():
    script = (
        "import wugsmith as ws; ws.korean, ws.grammar, ws.child;"
        "[getattr(m, name) for m in (ws.data, ws.eval, ws.fst) for name in m.__all__];"
        "import sys; assert 'jax' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
