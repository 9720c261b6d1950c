package dev.remora.internal.benchmarks.pair;

/** Marks what the two nodes say to each other. {@code node.conf} binds it to Jackson. */
interface Message {}
