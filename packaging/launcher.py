"""What the bundle's executables run."""

from memviz.cli.main import main

main()
