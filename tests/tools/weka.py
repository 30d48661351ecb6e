"""Debian's `weka` package, which tests and benchmarks use when it is installed."""
from pathlib import Path

JAR = Path("/usr/share/java/weka.jar")
EXAMPLES = Path("/usr/share/doc/weka/examples")
WANTED = "needs Weka: apt-get install weka"
