//! The JDK methods through which a test sees files, resources and reflection, patched to call
//! `Hooks.java` on entry.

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
    /// The method of `Hooks` to call, and the local variables to pass it.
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
const READERS: &[&str] =
    &["java/io/FileInputStream", "java/io/RandomAccessFile", "java/util/zip/ZipFile"];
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

#[rustfmt::skip]
const HOOKS: &[Hook] = &[
    hook(FILE, "exists isFile isDirectory canRead canWrite canExecute lastModified delete", "(", "probe", &[0]),
    hook(FILE, "length", "(", "read", &[0]),
    hook(FILE, "list normalizedList", "()", "list", &[0]),
    hook(FILE, "mkdir createNewFile", "(", "create", &[0]),
    hook(FILE, "renameTo", OF_FILE, "copy", &[0, 1]),
    hook(READERS, "<init>", OF_FILE, "read", &[1]),
    hook(&["java/io/FileOutputStream"], "<init>", OF_FILE, "create", &[1]),
    hook(PROVIDERS, "checkAccess exists isDirectory isRegularFile isReadable isWritable isExecutable delete deleteIfExists", OF_PATH, "probe", &[1]),
    hook(PROVIDERS, "readAttributes readAttributesIfExists readSymbolicLink", OF_PATH, "read", &[1]),
    hook(PROVIDERS, "newByteChannel newFileChannel newAsynchronousFileChannel", OF_PATH, "open", &[1, 2]),
    hook(PROVIDERS, "newDirectoryStream", OF_PATH, "list", &[1]),
    hook(PROVIDERS, "createDirectory", OF_PATH, "create", &[1]),
    hook(PROVIDERS, "copy move", OF_PATH, "copy", &[1, 2]),
    hook(&["sun/nio/fs/UnixPath", "sun/nio/fs/WindowsPath"], "toRealPath", "(", "probe", &[0]),
    hook(JAR_URL, "connect", "(", "jarEntry", &[0]),
    hook(JAR_URL, "getJarFile", "(", "wholeJar", &[0]),
    hook(CLASS_PATHS, "findResource findResources", OF_NAME, "resource", &[1]),
    hook(&["java/lang/ClassNotFoundException"], "<init>", OF_NAME, "missingClass", &[1]),
    hook(CLASS, "getDeclaredMethods getDeclaredFields getDeclaredClasses getNestMembers", "(", "declaredMembers", &[0]),
    hook(CLASS, "getMethods getFields getClasses", "(", "members", &[0]),
    hook(CLASS, "getDeclaredMethod getDeclaredField", OF_NAME, "declaredMember", &[0, 1]),
    hook(CLASS, "getMethod getField", OF_NAME, "member", &[0, 1]),
    hook(CLASS, "getConstructor getConstructors getDeclaredConstructor getDeclaredConstructors newInstance", "(", "constructor", &[0]),
    hook(LOOKUP, "findVirtual findStatic findSpecial findGetter findSetter findStaticGetter findStaticSetter findVarHandle findStaticVarHandle", OF_CLASS, "member", &[1, 2]),
    hook(LOOKUP, "findConstructor", OF_CLASS, "constructor", &[1]),
    hook(&["java/lang/ProcessImpl"], "start", "([Ljava/lang/String;", "process", &[0]),
    hook(&["java/lang/System"], "getProperty", OF_NAME, "property", &[0]),
    hook(&["java/lang/Shutdown"], "halt", "(", "exit", &[]),
    hook(&["java/lang/Runtime"], "load0 loadLibrary0", OF_CLASS, "nativeLibrary", &[1, 2]),
    // Settings of the whole JVM that the runner cannot put back.
    hook(&["java/security/Security"], "insertProviderAt removeProvider setProperty", "(", "global", &[]),
    hook(&["java/net/URL"], "setURLStreamHandlerFactory", "(", "global", &[]),
    hook(&["java/net/Authenticator", "java/net/CookieHandler", "java/net/ProxySelector", "javax/net/ssl/SSLContext"], "setDefault", "(", "global", &[]),
    hook(&["java/util/logging/Logger"], "addHandler removeHandler setLevel setFilter", "(", "global", &[]),
    hook(&["sun/instrument/InstrumentationImpl"], "addTransformer", "(", "global", &[]),
    // Those that it can put back on Java 8.
    hook(DRIVERS, "getConnection getDriver getDrivers drivers registerDriver deregisterDriver", "(", "useDrivers", &[]),
    hook(DRIVERS, "setLoginTimeout setLogWriter setLogStream", "(", "useDrivers", &[]),
    hook(&["java/lang/management/ManagementFactory"], "getPlatformMBeanServer", "(", "useBeans", &[]),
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

/// Inserts the calls into one class. Every method of `Hooks` takes two objects, so a missing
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
        let target = pool.add_member(
            "java/rtscope/Hooks",
            hook.call,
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
