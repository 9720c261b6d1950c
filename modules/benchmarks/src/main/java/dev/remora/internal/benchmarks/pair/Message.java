package dev.remora.internal.benchmarks.pair;

/** Marks what the two nodes say to each other. {@code plain.conf} binds it to Jackson. */
interface Message {}
