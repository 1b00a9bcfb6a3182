//! The layer takes the driver's place, and no other: the same names are global, and the same file is chosen.

use crate::shell;
use crate::support::machine::Machine;
use crate::support::{assert_has, fixture, write};

/// A machine with `host`, which opens plugins. `script` builds those with `plugin`, and small drivers with `driver`.
fn machine(script: &str) -> Machine {
    let machine = Machine::new();
    write(
        &machine.path("driver.c"),
        "int cuInit(unsigned flags) { return flags; }
         int cuDriverGetVersion(int *version) { *version = VERSION; return 0; }",
    );
    let source = fixture("driver_plugin.c");
    let tools = format!(
        r#"plugin() {{ cc -shared -fPIC '{source}' $* -ldl; }}
           driver() {{ mkdir $1; cc -shared -fPIC driver.c -DVERSION=$1 -o $1/libcuda.so.1 -Wl,-soname,libcuda.so.1; }}
           cc -DHOST '{source}' -o host -ldl"#,
        source = source.display()
    );
    shell(&machine, &format!("{tools}\n{script}"));
    machine
}

/// The output of `command`, once it has proved the same under `gpushim run`.
#[track_caller]
fn unchanged(machine: &Machine, library_path: &str, command: &str) -> String {
    let observe =
        |run| shell(machine, &format!("LD_LIBRARY_PATH={library_path} {run} {command} || echo status $?"));
    let alone = observe("");
    assert_eq!(observe("$gpushim run"), alone, "{command}");
    alone
}

const SIMULATOR: &str = "$lib/gpushim/sim";

#[test]
fn variables_with_the_names_of_driver_functions_stay_variables() {
    let machine = machine(
        r#"plugin -DVARIABLES='"libcuda.so.1"' -o first.so; cp first.so second.so
           plugin -DVARIABLES='"libcuda.so"' -o unversioned.so
           plugin $lib/gpushim/sim/libcuda.so.1 -o linked.so
           echo 'void use_driver(void); int main(void) { use_driver(); }' | cc -x c - -x none ./first.so -o program"#,
    );
    for (command, uses) in [
        ("./program", 1),
        ("./host ./first.so ./second.so", 2),
        ("./host ./linked.so ./unversioned.so ./first.so", 3),
    ] {
        assert_eq!(unchanged(&machine, SIMULATOR, command).matches("started with 0").count(), uses);
    }
}

#[test]
fn the_library_does_not_take_such_a_variable_for_a_wrapper() {
    let machine = machine(r#"plugin -DVARIABLES='"libcuda.so.1"' -o variables.so"#);
    let script = format!("LD_PRELOAD=./variables.so LD_LIBRARY_PATH={SIMULATOR} ./probe init");
    assert_has(&shell(&machine, &script), "init: GPUSHIM_OK");
}

#[test]
fn the_layer_serves_a_linked_program_and_both_names() {
    let machine = machine(
        r#"plugin -DVARIABLES='"libcuda.so.1"' -o versioned.so; plugin -DVARIABLES='"libcuda.so"' -o unversioned.so"#,
    );
    let run = format!("LD_LIBRARY_PATH={SIMULATOR} $gpushim run --report");
    assert_eq!(shell(&machine, &format!("{run} $ordinary start copy")).matches("sped up\n").count(), 2);
    for plugin in ["versioned", "unversioned"] {
        let output = shell(&machine, &format!("CUDA_VISIBLE_DEVICES=7 {run} ./host ./{plugin}.so"));
        assert_has(&output, "1 x cuInit: CUDA_ERROR_NO_DEVICE");
    }
}

#[test]
fn a_program_that_also_goes_round_the_layer_keeps_the_drivers_copies_and_is_told() {
    let script = format!(
        "cp {SIMULATOR}/libcuda.so.1 copy.so; export GPUSHIM_LIBCUDA=@/copy.so
         $gpushim run --report sh -c 'LD_PRELOAD=\"@/copy.so ${{LD_LIBRARY_PATH%%:*}}/libcuda.so.1\" $ordinary start copy'"
    );
    assert_has(&shell(&Machine::new(), &script), "also reaches the driver without the layer");
}

#[test]
fn with_no_driver_a_program_still_falls_back_to_the_cpu() {
    Machine::without("cuda");
    let machine = machine("plugin $lib/gpushim/sim/libcuda.so.1 -o linked.so");
    for library in ["libcuda.so.1", "libcuda.so", "./linked.so"] {
        assert_has(&unchanged(&machine, "", &format!("./host {library}")), "cannot open shared object file");
    }
}

#[test]
fn questions_about_libraries_and_functions_get_the_same_answers() {
    let machine = machine(&format!(
        r#"driver 12010; cc '{}' -ldl -o asker
           cc -shared -fPIC -DWRAPS_DLSYM -DSHARES '{}' -ldl -o sharer.so"#,
        fixture("asker.c").display(),
        fixture("lookup_wrapper.c").display()
    ));
    let answers = unchanged(&machine, "@/12010", "./asker");
    assert!(answers.starts_with("loaded:\nglobal:\n"), "{answers}");
    assert_has(&answers, "then loaded: libcuda.so.1\nglobal:\nin the driver: cuInit\n");
    unchanged(&machine, "@/12010", "env LD_PRELOAD=./sharer.so ./asker");
    unchanged(&machine, SIMULATOR, "env GPUSHIM_SIM_WITHOUT=cuMemcpyAsync ./asker");
}

#[test]
fn variables_with_the_names_of_our_functions_stay_variables() {
    let machine = machine(
        r#"echo '#include <dlfcn.h>
                 void *gdr_open, *cuFileRead, *pfn_cuCtxCreate, *ft_cuda_init;
                 void use_driver(void) {
                     gdr_open = cuFileRead = pfn_cuCtxCreate = ft_cuda_init = dlopen("libgdrapi.so", RTLD_NOW);
                 }' | cc -shared -fPIC -x c - -ldl -o variables.so
           cp variables.so later.so; plugin $lib/gpushim/sim/libcuda.so.1 -o linked.so"#,
    );
    assert_has(
        &unchanged(&machine, SIMULATOR, "./host ./variables.so ./linked.so ./later.so"),
        "started with 0",
    );
}

#[test]
fn an_ifunc_resolver_may_call_dlsym() {
    let machine = machine(
        r#"echo '#include <dlfcn.h>
                 static void *choose(void) { return dlsym((void *)0, "getpid"); }
                 static int process(void) __attribute__((ifunc("choose")));
                 int is_running(void) { return process() > 0; }' >resolver.c
           cc -shared -fPIC resolver.c -Wl,-z,now -ldl -o resolver.so
           echo 'int is_running(void), cuInit(unsigned); int main(void) { return 40 + is_running() + cuInit(0); }' >main.c
           cc main.c ./resolver.so $lib/gpushim/sim/libcuda.so.1 -o program"#,
    );
    assert_eq!(unchanged(&machine, SIMULATOR, "./program"), "status 41\n");
}

#[test]
fn the_driver_is_found_after_a_change_of_folder_or_root() {
    let machine = machine(
        r#"driver 12010; mkdir empty
           echo '#include <unistd.h>
                 int cuDriverGetVersion(int *);
                 int main(void) {
                     int version = 0;
                     if (chdir("empty") == 0) chroot(".");
                     return cuDriverGetVersion(&version) + version - 12000;
                 }' | cc -w -x c - -x none 12010/libcuda.so.1 -o program"#,
    );
    assert_eq!(unchanged(&machine, "12010", "./program"), "status 10\n");
    assert_eq!(unchanged(&machine, "12010", "sh -c 'unshare -r ./program || exit 10'"), "status 10\n");
}

#[test]
fn a_child_that_cannot_load_our_files_is_not_asked_to() {
    // A musl or 32-bit program would fail on a preload, and passes by a library path that has no name that it needs.
    let script = format!(
        "export LD_LIBRARY_PATH={SIMULATOR}; env | sort >alone; $gpushim run env | sort | comm -13 alone - | cut -d= -f1
         folders=$($gpushim run printenv LD_LIBRARY_PATH); ls ${{folders%%:*}} | cut -d. -f1 | uniq"
    );
    assert_eq!(shell(&Machine::new(), &script), "LD_LIBRARY_PATH\nlibcuda\nlibcufile\nlibgdrapi\n");
}

#[test]
fn a_container_that_lacks_our_files_runs_quietly_on_its_own_driver() {
    let machine = machine(
        "cp -R $lib $gpushim .; mkdir bin; mv gpushim bin; cp $ordinary .; cp -R lib/gpushim/sim driver",
    );
    let script =
        "LD_LIBRARY_PATH=@/driver bin/gpushim run sh -ec 'mount -t tmpfs none lib; ./ordinary start copy'";
    assert_eq!(machine.with_mounts(script), "copied\n");
}

#[test]
fn a_plugins_run_path_chooses_the_driver() {
    let machine = machine(
        r#"driver 12010; driver 12020
           plugin -DVARIABLES='"libcuda.so.1"' -Wl,--disable-new-dtags,-rpath,@/12010 -o opens.so
           plugin 12010/libcuda.so.1 -Wl,--disable-new-dtags,-rpath,@/12010 -o links.so
           plugin 12010/libcuda.so.1 -Wl,--enable-new-dtags,-rpath,@/12010 -o yields.so"#,
    );
    for (plugin, expected) in [
        ("opens", "version 12010\n"),
        ("links", "version 12010, cuMemFree_v2 absent\n"),
        ("yields", "version 12020, cuMemFree_v2 absent\n"),
    ] {
        assert_has(&unchanged(&machine, "@/12020", &format!("./host ./{plugin}.so")), expected);
    }
}

#[test]
fn a_proxy_under_either_name_reaches_the_driver_by_the_other() {
    let machine = machine(
        r#"driver 12010; ln -s libcuda.so.1 12010/libcuda.so; mkdir versioned unversioned
           echo '#include <dlfcn.h>
                 int cuInit(unsigned flags) { return flags; }
                 int cuDriverGetVersion(int *version) {
                     int (*real)(int *) = dlsym(dlopen(REAL, RTLD_NOW), "cuDriverGetVersion");
                     return real(version) + !++*version;
                 }' >proxy.c
           cc -shared -fPIC proxy.c -DREAL='"libcuda.so"' -o versioned/libcuda.so.1 -Wl,-soname,libcuda.so.1 -ldl
           cc -shared -fPIC proxy.c -DREAL='"libcuda.so.1"' -o unversioned/libcuda.so -ldl
           plugin -DVARIABLES='"libcuda.so.1"' -o versioned.so; plugin -DVARIABLES='"libcuda.so"' -o unversioned.so"#,
    );
    for name in ["versioned", "unversioned"] {
        let output = unchanged(&machine, &format!("@/{name}:@/12010"), &format!("./host ./{name}.so"));
        assert_eq!(output, "started with 0, version 12011\n");
    }
}

#[test]
fn a_call_does_not_wait_for_another_threads_constructor() {
    let machine = machine(&format!(
        "cc -shared -fPIC '{source}' -o locking.so
         cc -DHOST '{source}' {SIMULATOR}/libcuda.so.1 -rdynamic -Wl,-z,now -pthread -ldl -o locker",
        source = fixture("locking_plugin.c").display()
    ));
    let output = unchanged(&machine, SIMULATOR, "./locker ./locking.so");
    assert_eq!(output, "2 devices, a large copy gave 0\n");
}
