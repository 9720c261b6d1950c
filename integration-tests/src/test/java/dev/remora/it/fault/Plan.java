package dev.remora.it.fault;

import java.nio.file.Path;
import java.time.Duration;

/** What one run is asked to do. The nodes write their logs into {@code logs}. */
record Plan(String transport, Duration length, long seed, PlantedBug bug, Path logs) {}
