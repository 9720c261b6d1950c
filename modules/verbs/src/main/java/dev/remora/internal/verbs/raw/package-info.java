/**
 * C as it is: the structs, constants and functions of libibverbs, and the few of Linux that go with
 * them. Nothing here checks or owns anything. Pointers are {@code long}s, so no call allocates.
 *
 * <p>A test compares every {@link dev.remora.internal.verbs.raw.Struct} and every constant that is
 * declared in this package with the installed headers.
 */
@NullMarked
package dev.remora.internal.verbs.raw;

import org.jspecify.annotations.NullMarked;
