"""The .NET SDK, from PATH or else from conda-forge. Nothing comes from NuGet, and nothing is left running."""

import os
import subprocess
from functools import cache

import platformdirs

from runebus.store.embedded.binary import Program, find_binary

SDK = Program(
    name="DotNet",
    commands=("dotnet",),
    # Another major version would fetch .NET 8's reference pack from NuGet.
    oldest_major_version=8,
    newest_major_version=8,
    package="dotnet-sdk 8.*",
    folder="lib/dotnet",
    advice="Put the .NET 8 SDK on PATH",
)
SETTINGS = {
    "DOTNET_CLI_HOME": str(platformdirs.user_cache_path("runebus") / "dotnet-home"),
    "DOTNET_CLI_TELEMETRY_OPTOUT": "1",
    "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1",
    "DOTNET_SKIP_WORKLOAD_INTEGRITY_CHECK": "1",
    "DOTNET_GENERATE_ASPNET_CERTIFICATE": "0",
    "DOTNET_ADD_GLOBAL_TOOLS_TO_PATH": "0",
    "DOTNET_NOLOGO": "1",
    "DOTNET_EnableDiagnostics": "0",
    # Or it would need the system's ICU.
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    # These programs end too soon to gain from being compiled again, or from more threads to collect garbage.
    "DOTNET_TC_CallCounting": "0",
    "DOTNET_gcServer": "0",
    "DOTNET_gcConcurrent": "0",
}


@cache
def dotnet():
    os.environ.update(SETTINGS)
    return find_binary(SDK).resolve()


def run_dotnet(*arguments, status=0, **options):
    command = [dotnet(), *map(str, arguments)]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=170, **options)
    assert result.returncode == status, result.stdout + result.stderr
    return result.stdout


def build(project, artifacts, **properties):
    """Each program is then `artifacts`/bin/NAME/debug/NAME.dll."""
    (no_packages := artifacts / "no-packages").mkdir()
    flags = [
        "--disable-build-servers",
        "-maxCpuCount:1",
        "--source",
        no_packages,
        "--artifacts-path",
        artifacts,
    ]
    run_dotnet("build", project, *flags, *(f"-property:{name}={value}" for name, value in properties.items()))


def compile_program(source, folder, status=0):
    """Compiles one file in `folder`, which has a built program, against its libraries. Gives the errors."""
    root = dotnet().parent
    compiler = max(root.glob("sdk/8.*/Roslyn/bincore/csc.dll"))
    framework = max(root.glob("packs/Microsoft.NETCore.App.Ref/8.*/ref/net8.0"))
    libraries = [folder / f"{name}.dll" for name in ("Runebus", "Types", "Newtonsoft.Json")]
    references = [f"-reference:{each}" for each in (*framework.glob("*.dll"), *libraries)]
    flags = ["-nologo", "-langversion:9", "-warnaserror", f"-out:{folder / source.stem}.dll"]
    return run_dotnet(compiler, *flags, *references, source, status=status)
