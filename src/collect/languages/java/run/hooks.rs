//! The JDK methods through which a test sees files, resources and reflection, patched to call
//! the recorder's hooks on entry.

use anyhow::{Context, Result};

use crate::collect::languages::java::bytecode::{
    BytecodeGraph, ClassFile, Insertion, access, insert, op,
};
use crate::collect::languages::java::jdk::Jdk;
use crate::collect::system::workspace::Workspace;

/// Some methods of the JDK, and the call to insert at their start.
struct Hook {
    classes: &'static [&'static str],
    /// The names of the methods, separated by spaces. Those that a JDK lacks are passed over.
    methods: &'static str,
    /// How their descriptors begin.
    parameters: &'static str,
    /// The recorder's class and method to call, and the local variables to pass it.
    call: &'static str,
    arguments: &'static [u8],
}

const fn hook(
    classes: &'static [&'static str],
    methods: &'static str,
    parameters: &'static str,
    call: &'static str,
    arguments: &'static [u8],
) -> Hook {
    Hook { classes, methods, parameters, call, arguments }
}

const FILE: &[&str] = &["java/io/File"];
const CLASS: &[&str] = &["java/lang/Class"];
const FRAME: &[&str] = &["java/lang/StackTraceElement"];
const READERS: &[&str] = &["java/io/FileInputStream", "java/util/zip/ZipFile"];
const PROVIDERS: &[&str] = &[
    "sun/nio/fs/AbstractFileSystemProvider",
    "sun/nio/fs/UnixFileSystemProvider",
    "sun/nio/fs/LinuxFileSystemProvider",
    "sun/nio/fs/BsdFileSystemProvider",
    "sun/nio/fs/WindowsFileSystemProvider",
];
const CLASS_PATHS: &[&str] = &["sun/misc/URLClassPath", "jdk/internal/loader/URLClassPath"];
const JAR_URL: &[&str] = &["sun/net/www/protocol/jar/JarURLConnection"];
const LOOKUP: &[&str] = &["java/lang/invoke/MethodHandles$Lookup"];
const DRIVERS: &[&str] = &["java/sql/DriverManager"];
const OF_FILE: &str = "(Ljava/io/File;";
const OF_PATH: &str = "(Ljava/nio/file/Path;";
const OF_NAME: &str = "(Ljava/lang/String;";
const OF_CLASS: &str = "(Ljava/lang/Class;";
const ENVIRONMENT: &[&str] = &["java/lang/ProcessEnvironment$StringEnvironment"];
const SYSTEM: &[&str] = &["java/lang/System"];
const MODULE_LOADER: &[&str] = &["jdk/internal/loader/BuiltinClassLoader"];

/// The first row that matches a method counts.
#[rustfmt::skip]
const HOOKS: &[Hook] = &[
    // Files and folders.
    hook(FILE, "exists isFile isDirectory canRead canWrite canExecute lastModified delete getCanonicalPath", "(", "FileHooks.probe", &[0]),
    hook(FILE, "setLastModified setReadOnly setReadable setWritable setExecutable getTotalSpace getFreeSpace getUsableSpace", "(", "FileHooks.probe", &[0]),
    hook(FILE, "length", "(", "FileHooks.read", &[0]),
    hook(FILE, "list normalizedList", "()", "FileHooks.list", &[0]),
    hook(FILE, "mkdir createNewFile", "(", "FileHooks.create", &[0]),
    hook(FILE, "createTempFile", "(Ljava/lang/String;Ljava/lang/String;Ljava/io/File;", "FileHooks.probe", &[2]),
    hook(&["java/io/RandomAccessFile"], "<init>", "(Ljava/io/File;Ljava/lang/String;", "FileHooks.openInMode", &[1, 2]),
    hook(FILE, "renameTo", OF_FILE, "FileHooks.move", &[0, 1]),
    hook(READERS, "<init>", OF_FILE, "FileHooks.read", &[1]),
    hook(&["java/io/FileOutputStream"], "<init>", OF_FILE, "FileHooks.create", &[1]),
    hook(PROVIDERS, "checkAccess exists isDirectory isRegularFile isReadable isWritable isExecutable delete deleteIfExists getFileStore", OF_PATH, "FileHooks.probe", &[1]),
    hook(PROVIDERS, "isSameFile", OF_PATH, "FileHooks.probe", &[1, 2]),
    hook(PROVIDERS, "readAttributes readAttributesIfExists readSymbolicLink getFileAttributeView", OF_PATH, "FileHooks.read", &[1]),
    hook(PROVIDERS, "newByteChannel newFileChannel newAsynchronousFileChannel", OF_PATH, "FileHooks.open", &[1, 2]),
    hook(PROVIDERS, "newDirectoryStream", OF_PATH, "FileHooks.list", &[1]),
    hook(PROVIDERS, "createDirectory", OF_PATH, "FileHooks.create", &[1]),
    hook(PROVIDERS, "copy", OF_PATH, "FileHooks.copy", &[1, 2]),
    hook(PROVIDERS, "move", OF_PATH, "FileHooks.move", &[1, 2]),
    hook(PROVIDERS, "createSymbolicLink createLink", OF_PATH, "FileHooks.link", &[1, 2]),
    hook(&["sun/nio/fs/UnixPath", "sun/nio/fs/WindowsPath"], "toRealPath register", "(", "FileHooks.probe", &[0]),
    hook(&["sun/nio/fs/UnixSecureDirectoryStream"], "newByteChannel newDirectoryStream getFileAttributeView move", "(", "FileHooks.withinOpenFolder", &[]),
    hook(&["java/lang/ClassLoader"], "loadLibrary0", "(Ljava/lang/Class;Ljava/io/File;", "FileHooks.read", &[1]),
    hook(&["jdk/internal/loader/NativeLibraries"], "loadLibrary", "(Ljava/lang/Class;Ljava/io/File;", "FileHooks.read", &[2]),
    // The class path.
    hook(JAR_URL, "connect", "(", "FileHooks.jarEntry", &[0]),
    hook(JAR_URL, "getJarFile", "(", "FileHooks.wholeJar", &[0]),
    hook(CLASS_PATHS, "findResource findResources", OF_NAME, "Hooks.resource", &[1]),
    hook(MODULE_LOADER, "findResource findResourceAsStream", "(Ljava/lang/String;Ljava/lang/String;", "Hooks.resource", &[2]),
    hook(MODULE_LOADER, "findResource findResources", OF_NAME, "Hooks.resource", &[1]),
    hook(&["java/lang/ClassNotFoundException"], "<init>", OF_NAME, "Hooks.missingClass", &[1]),
    hook(&["java/net/URLClassLoader"], "getURLs", "(", "OptionHooks.urls", &[0]),
    hook(&["java/lang/Package"], "getImplementationTitle getImplementationVendor getImplementationVersion getSpecificationTitle getSpecificationVendor getSpecificationVersion isCompatibleWith isSealed", "(", "ClassHooks.manifest", &[]),
    // Reflection and method handles.
    hook(CLASS, "getDeclaredMethods getDeclaredFields getDeclaredClasses getNestMembers getRecordComponents getPermittedSubclasses", "(", "ClassHooks.declaredMembers", &[0]),
    hook(CLASS, "getMethods getFields getClasses", "(", "ClassHooks.members", &[0]),
    hook(CLASS, "getDeclaredMethod getDeclaredField", OF_NAME, "ClassHooks.declaredMember", &[0, 1]),
    hook(CLASS, "getMethod getField", OF_NAME, "ClassHooks.member", &[0, 1]),
    hook(CLASS, "getConstructor getConstructors getDeclaredConstructor getDeclaredConstructors newInstance", "(", "ClassHooks.constructor", &[0]),
    hook(CLASS, "getEnclosingMethod getEnclosingConstructor", "(", "ClassHooks.enclosingMember", &[0]),
    hook(CLASS, "annotationData getGenericInfo getAnnotatedSuperclass getAnnotatedInterfaces", "(", "ClassHooks.use", &[0]),
    hook(CLASS, "forName", OF_NAME, "ClassHooks.useByName", &[0]),
    hook(LOOKUP, "findVirtual findStatic findSpecial findGetter findSetter findStaticGetter findStaticSetter findVarHandle findStaticVarHandle", OF_CLASS, "ClassHooks.member", &[1, 2]),
    hook(LOOKUP, "bind", "(Ljava/lang/Object;Ljava/lang/String;", "ClassHooks.memberOfObject", &[1, 2]),
    hook(LOOKUP, "findConstructor", OF_CLASS, "ClassHooks.constructor", &[1]),
    hook(&["java/lang/invoke/MethodHandles$Lookup", "sun/misc/Unsafe", "sun/reflect/ReflectionFactory"], "ensureInitialized allocateInstance ensureClassInitialized newConstructorForSerialization", OF_CLASS, "ClassHooks.use", &[1]),
    // Debug data, and the compiler's numbering.
    hook(CLASS, "getName", "(", "ClassHooks.name", &[0]),
    hook(CLASS, "toString toGenericString getTypeName descriptorString", "()", "ClassHooks.shownName", &[0]),
    hook(FRAME, "getLineNumber toString hashCode", "()", "ClassHooks.frame", &[0]),
    hook(FRAME, "equals", "(", "ClassHooks.frames", &[0, 1]),
    hook(FRAME, "getClassName", "()", "ClassHooks.classOfFrame", &[0]),
    hook(FRAME, "getMethodName", "()", "ClassHooks.methodOfFrame", &[0]),
    hook(&["java/lang/StackFrameInfo"], "getMethodName getByteCodeIndex", "()", "ClassHooks.walkedFrame", &[0]),
    hook(&["java/lang/Throwable"], "writeObject", "(", "ClassHooks.wholeStack", &[0]),
    hook(&["java/lang/Throwable"], "getMessage", "(", "ClassHooks.message", &[0]),
    hook(&["java/lang/NullPointerException"], "getMessage", "(", "ClassHooks.nullPointerMessage", &[0]),
    // Properties and the environment.
    hook(SYSTEM, "getProperty", OF_NAME, "OptionHooks.property", &[0]),
    hook(SYSTEM, "getProperties", "(", "OptionHooks.properties", &[]),
    hook(&["sun/management/RuntimeImpl"], "getInputArguments", "(", "OptionHooks.arguments", &[]),
    hook(SYSTEM, "getenv", OF_NAME, "OptionHooks.variable", &[0]),
    hook(ENVIRONMENT, "get containsKey", "(", "OptionHooks.variable", &[1]),
    hook(ENVIRONMENT, "keySet size isEmpty", "(", "OptionHooks.variableNames", &[]),
    hook(ENVIRONMENT, "entrySet values containsValue", "(", "OptionHooks.variables", &[]),
    // Processes.
    hook(&["java/lang/ProcessImpl"], "start", "([Ljava/lang/String;", "Hooks.process", &[0]),
    hook(&["java/lang/Shutdown"], "halt", "(", "Hooks.exit", &[]),
    hook(&["java/lang/Runtime"], "load0 loadLibrary0", OF_CLASS, "Hooks.nativeLibrary", &[1, 2]),
    // Settings of the whole JVM that the runner cannot put back.
    hook(&["java/security/Security"], "insertProviderAt removeProvider setProperty", "(", "Hooks.global", &[]),
    hook(&["java/net/URL"], "setURLStreamHandlerFactory", "(", "Hooks.global", &[]),
    hook(&["java/net/Authenticator", "java/net/CookieHandler", "java/net/ProxySelector", "javax/net/ssl/SSLContext"], "setDefault", "(", "Hooks.global", &[]),
    hook(&["java/util/logging/Logger"], "addHandler removeHandler setLevel setFilter", "(", "Hooks.global", &[]),
    hook(&["sun/instrument/InstrumentationImpl"], "addTransformer", "(", "Hooks.global", &[]),
    // Those that it can put back on Java 8.
    hook(DRIVERS, "getConnection getDriver getDrivers drivers registerDriver deregisterDriver", "(", "Hooks.useDrivers", &[]),
    hook(DRIVERS, "setLoginTimeout setLogWriter setLogStream", "(", "Hooks.useDrivers", &[]),
    hook(&["java/lang/management/ManagementFactory"], "getPlatformMBeanServer", "(", "Hooks.useBeans", &[]),
];

/// The patched class files of this JDK, by name.
pub fn hooked_classes(jdk: &Jdk, workspace: &Workspace) -> Result<Vec<(&'static str, Vec<u8>)>> {
    let mut names: Vec<&str> = HOOKS.iter().flat_map(|hook| hook.classes).copied().collect();
    names.sort_unstable();
    names.dedup();
    let originals = jdk.classes(workspace, &names)?;
    let present = names.into_iter().zip(originals).filter_map(|(name, bytes)| Some((name, bytes?)));
    let patch = |(name, bytes): (&'static str, Vec<u8>)| {
        Ok((name, patch(name, &bytes).with_context(|| format!("cannot patch this JDK's {name}"))?))
    };
    present.map(patch).collect()
}

/// Inserts the calls into one class. Every hook takes two objects, so a missing
/// argument is `null`.
fn patch(name: &str, bytes: &[u8]) -> Result<Vec<u8>> {
    let mut class = ClassFile::parse(bytes)?;
    let pool = &mut class.pool;
    for method in class.methods.iter_mut().filter(|method| !method.has(access::SYNTHETIC)) {
        let (method_name, descriptor) = (pool.text(method.name)?, pool.text(method.descriptor)?);
        let hook = HOOKS.iter().find(|hook| {
            hook.classes.contains(&name)
                && hook.methods.split(' ').any(|hooked| hooked == method_name)
                && descriptor.starts_with(hook.parameters)
        });
        let (Some(hook), Some(code)) = (hook, method.code(pool)?) else { continue };
        let (class, call) = hook.call.split_once('.').context("a hook has no class")?;
        let target = pool.add_member(
            &format!("java/rtscope/{class}"),
            call,
            "(Ljava/lang/Object;Ljava/lang/Object;)V",
        );
        let mut call = Vec::new();
        for index in 0..2 {
            match hook.arguments.get(index) {
                Some(&variable) => call.extend([op::ALOAD, variable]),
                None => call.push(op::ACONST_NULL),
            }
        }
        call.push(op::INVOKESTATIC);
        call.extend(target.context("its constant pool is full")?.to_be_bytes());
        let patched = insert(&BytecodeGraph::new(&code)?, pool, Insertion::AtEntry(&call));
        method.set_code(pool, &patched.context("a method is too long")?);
    }
    Ok(class.to_bytes())
}
