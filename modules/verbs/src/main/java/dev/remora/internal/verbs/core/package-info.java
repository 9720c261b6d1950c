/** The native objects of an open NIC, which all kinds of queue pair share. */
@NullMarked
package dev.remora.internal.verbs.core;

import org.jspecify.annotations.NullMarked;
