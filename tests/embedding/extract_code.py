"""Makes one program of a page's code blocks in one language: imports first, and all else as main()."""

import argparse
import re
from pathlib import Path


def program(page: Path, language: str) -> str:
    blocks = re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.DOTALL | re.MULTILINE)
    if not blocks:
        raise SystemExit(f"{page} has no {language} code")
    lines = "".join(blocks).splitlines(keepends=True)
    imports = "".join(line for line in lines if line.startswith(("#include", "import ")))
    body = "".join(line for line in lines if not line.startswith(("#include", "import ")))
    if language == "go":
        return f"package main\n\n{imports}\nfunc main() {{\n{body}}}\n"
    return f"#undef NDEBUG\n{imports}\nint main(void) {{\n{body}}}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("page", type=Path)
    parser.add_argument("output", type=Path, help="its extension names the language")
    arguments = parser.parse_args()
    arguments.output.write_text(program(arguments.page, arguments.output.suffix[1:]))


if __name__ == "__main__":
    main()
