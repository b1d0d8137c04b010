"""Loads large XMI files beside EMF; docs/performance.md gives the method and the results.

Run `cargo build --release` first. It needs GNU time, a JDK, and Debian's
libeclipse-emf-ecore-xmi-java.
"""

import subprocess
import tempfile
from pathlib import Path

from measure import BINARY, ROOT, measure

METAMODEL = ROOT / "examples/depot/depot.ecore"
JARS = [f"/usr/share/java/eclipse-emf-{name}.jar" for name in ["common", "ecore", "ecore-xmi"]]
PARCELS_IN_A_VAN = 9


def depot(vans: int, by_id: bool) -> str:
    """A file as EMF writes it, with references by path or by id, and ten objects for each van."""

    def name(feature: str, index: int) -> str:
        return f"_{feature[0]}{index:021}" if by_id else f"//@{feature}.{index}"

    def own_id(feature: str, index: int) -> str:
        return f' xmi:id="{name(feature, index)}"' if by_id else ""

    lines = [
        '<?xml version="1.0" encoding="UTF-8"?>',
        '<depot:Depot xmi:version="2.0" xmlns:xmi="http://www.omg.org/XMI"'
        ' xmlns:depot="urn:example:depot">',
    ]
    for van in range(vans):
        cargo = " ".join(name("parcels", van + vans * slot) for slot in range(PARCELS_IN_A_VAN))
        lines.append(f'  <vans{own_id("vans", van)} plate="V {van}" cargo="{cargo}"/>')
    for parcel in range(vans * PARCELS_IN_A_VAN):
        values = f'label="parcel {parcel}" weight="{1 + parcel % 50}"'
        van_name = name("vans", parcel % vans)
        lines.append(f'  <parcels{own_id("parcels", parcel)} {values} van="{van_name}"/>')
    return "\n".join([*lines, "</depot:Depot>\n"])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        classes, objects = ":".join([*JARS, folder]), Path(folder) / "large.xmi"
        peer = ROOT / "benches/Emf.java"
        subprocess.run(["javac", "-cp", classes, "-d", folder, peer], check=True)
        for vans, by_id in [(10_000, False), (100_000, False), (100_000, True)]:
            objects.write_text(depot(vans, by_id))
            size = objects.stat().st_size >> 20
            print(f"{vans * 10:,} objects by {'id' if by_id else 'path'}, {size} MB")
            count = "Parcel.allInstances()->size()"
            print(
                "  load", measure(BINARY, "eval", count, "--model", METAMODEL, "--state", objects)
            )
            print("  check", measure(BINARY, "check", METAMODEL, "--state", objects), flush=True)
            print(
                "  EMF", measure("java", "-Ddefer=true", "-cp", classes, "Emf", METAMODEL, objects)
            )


if __name__ == "__main__":
    main()
