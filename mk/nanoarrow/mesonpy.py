"""Takes the place of the build backend of nanoarrow's source package while pip downloads it.

pip asks the backend for the package's metadata, and the real one compiles a whole wheel to answer.
"""

import shutil
from pathlib import Path


def prepare_metadata_for_build_wheel(directory: str, _settings: object = None) -> str:
    folder = Path(directory, "nanoarrow.dist-info")
    folder.mkdir()
    shutil.copy("PKG-INFO", folder / "METADATA")
    return folder.name
