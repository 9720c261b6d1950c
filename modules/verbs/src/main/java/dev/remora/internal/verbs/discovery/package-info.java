/** What sysfs tells of NICs, and the choice among NICs and ports. */
@NullMarked
package dev.remora.internal.verbs.discovery;

import org.jspecify.annotations.NullMarked;
