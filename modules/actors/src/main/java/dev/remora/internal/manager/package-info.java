/** Puts a node together, routes its messages, and shuts it down. */
@NullMarked
package dev.remora.internal.manager;

import org.jspecify.annotations.NullMarked;
