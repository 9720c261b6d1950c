import java.lang.classfile.ClassFile;
import java.lang.classfile.constantpool.ClassEntry;
import java.lang.classfile.constantpool.MemberRefEntry;
import java.lang.classfile.constantpool.PoolEntry;

/** Of other libraries, the ones whose versions the application chooses. */
final Pattern FOREIGN = Pattern.compile("(org/apache/pekko|scala|com/fasterxml|com/typesafe|org/junit)/.*");

/**
 * Checks that all which the given jars use of those libraries is on the class path. The JVM links a
 * call only when it first runs, so a smoke test alone would miss most.
 */
void main(String[] jars) throws IOException {
  Set<String> missing = new TreeSet<>();
  int checked = 0;
  for (String name : jars) {
    try (var jar = new ZipFile(name)) {
      for (ZipEntry entry : jar.stream().filter(it -> it.getName().endsWith(".class")).toList()) {
        for (PoolEntry used : ClassFile.of().parse(jar.getInputStream(entry).readAllBytes()).constantPool()) {
          ClassEntry owner =
              used instanceof MemberRefEntry it ? it.owner() : used instanceof ClassEntry it ? it : null;
          if (owner != null && FOREIGN.matcher(owner.asInternalName()).matches()) {
            checked++;
            if (!exists(owner, used)) {
              missing.add(entry.getName() + " uses " + used);
            }
          }
        }
      }
    }
  }
  missing.forEach(IO::println);
  IO.println(missing.isEmpty() && checked > 0 ? "all links hold" : "links are missing");
}

boolean exists(ClassEntry owner, PoolEntry used) {
  try {
    Class<?> type = Class.forName(owner.asInternalName().replace('/', '.'), false, getClass().getClassLoader());
    return !(used instanceof MemberRefEntry member)
        || membersOf(type).anyMatch((member.name().stringValue() + member.type().stringValue())::equals);
  } catch (ClassNotFoundException | LinkageError e) {
    return false;
  }
}

/** From the class files, because reflection would load the type of every other member too. */
Stream<String> membersOf(Class<?> type) {
  try (var in = type.getResourceAsStream("/" + type.getName().replace('.', '/') + ".class")) {
    var model = ClassFile.of().parse(in.readAllBytes());
    return Stream.of(
            model.methods().stream().map(it -> it.methodName().stringValue() + it.methodType().stringValue()),
            model.fields().stream().map(it -> it.fieldName().stringValue() + it.fieldType().stringValue()),
            Stream.concat(
                    Stream.ofNullable(type.isInterface() ? Object.class : type.getSuperclass()),
                    Stream.of(type.getInterfaces()))
                .flatMap(this::membersOf))
        .flatMap(it -> it);
  } catch (IOException e) {
    throw new UncheckedIOException(e);
  }
}
