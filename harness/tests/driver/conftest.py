import pytest
import sabotage
import standin
import support


class PosingGpu:
    """An emulated device that passes for the GPU of a stand-in node, so that its kernels run."""

    def __init__(self, folder, **settings):
        self.node = standin.Node(folder, **settings)
        self.env = sabotage.posing_as_gpu(self.node) | {"OMP_WAIT_POLICY": "passive"}

    def run(self, name, *args):
        done = support.run(support.program("clang-emulated", name), *args, env=self.env)
        assert done.returncode == 0, done.stderr + done.stdout
        return done

    def rows(self, name, *args):
        return support.parse_csv(self.run(name, *args, "--csv", "-").stdout)

    def events(self):
        return [event for _, event, _ in self.node.events()]


@pytest.fixture
def posing_gpu(tmp_path):
    """Makes a PosingGpu, given the settings of a standin.Node."""
    return lambda **settings: PosingGpu(tmp_path, **settings)
