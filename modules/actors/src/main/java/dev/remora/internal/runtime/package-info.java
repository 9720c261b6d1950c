/** What all of Remora's actors stand on: settings, threads and a base class. */
@NullMarked
package dev.remora.internal.runtime;

import org.jspecify.annotations.NullMarked;
