/** Registrations and memory windows for grants. */
@NullMarked
package dev.remora.internal.verbs.memory;

import org.jspecify.annotations.NullMarked;
