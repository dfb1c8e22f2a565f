#include "compute/devices.h"

#include "compute/comparison.h"
#include "compute/cpu/cpu.h"

#include <dlfcn.h>
#include <stdatomic.h>

/* Where the user says, or beside the program as in a build's folder, or where it is installed. */
static char *module_path(void)
{
    const char *named = g_getenv("ACTLEX_CUDA_MODULE");
    if (named && *named)
        return g_canonicalize_filename(named, NULL);
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(program ? program : MODULE_FOLDER "/");
    const char *const places[] = {folder, MODULE_FOLDER};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(places[i], CUDA_MODULE_FILE, NULL);
        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

/* It is never unloaded, since the runtime keeps threads of its own. */
static const CudaModule *load_module(GError **error)
{
    g_autofree char *path = module_path();
    void *library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    const CudaModule *module = library ? dlsym(library, CUDA_MODULE_SYMBOL) : NULL;
    if (!path)
        fail_as(error, ERROR_NO_DATA, "this actlex was built without CUDA");
    else if (!module)
        fail(error, "%s", dlerror());
    else if (!g_str_equal(module->version, PACKAGE_VERSION))
        fail(error, "%s belongs to actlex %s", path, module->version);
    else
        return module;
    return NULL;
}

/* Only a pass is remembered: a card that was full may be free later. */
static const CudaModule *checked_module(Words *name, GError **error)
{
    static atomic_bool passed;
    const CudaModule *module = load_module(error);
    if (!module || (passed && !name))
        return module;
    Words reason;
    g_autoptr(Device) card = module->open(&reason);
    if (!card) {
        fail(error, "%s", reason.text);
        return NULL;
    }
    g_autoptr(Device) cpu = cpu_open(cpu_kernels(0), 1);
    for (size_t i = 0; i < QUICK_CASES; i++) {
        if (!case_agrees(case_at(i), cpu, card, &reason)) {
            fail(error, "%s failed its check against the CPU (%s)", card->run->describe(card).text,
                 reason.text);
            return NULL;
        }
    }
    if (name)
        *name = card->run->describe(card);
    passed = true;
    return module;
}

char *card_report(void)
{
    Words name;
    g_autoptr(GError) error = NULL;
    return checked_module(&name, &error)
               ? g_strdup_printf("%s; every operation agrees with the CPU", name.text)
               : g_strconcat("none in use: ", error->message, NULL);
}

bool venue_choose(Job *job, double work, Venue *venue, GError **error)
{
    DeviceChoice choice = job_device(job);
    *venue = (Venue){NULL, job_threads(job)};
    if (choice == DEVICE_CPU || (choice == DEVICE_AUTO && work < WORK_FOR_A_CARD))
        return true;
    g_autoptr(GError) reason = NULL;
    venue->card = checked_module(NULL, &reason);
    if (venue->card)
        return true;
    if (choice == DEVICE_CUDA)
        return fail(error, "--device cuda: %s\n  --device cpu computes without a GPU",
                    reason->message);
    if (!error_is(reason, ERROR_NO_DATA))
        job_remark(job, "computing on the CPU: %s", reason->message);
    job_set_device(job, DEVICE_CPU);
    return true;
}

Device *venue_open(Venue venue, GError **error)
{
    Words reason;
    Device *device =
        venue.card ? venue.card->open(&reason) : cpu_open(cpu_kernels(0), venue.threads);
    if (!device)
        fail_as(error, ERROR_CARD, "the GPU failed: %s", reason.text);
    return device;
}

Device *device_open(Job *job, double work, GError **error)
{
    Venue venue;
    return venue_choose(job, work, &venue, error) ? venue_open(venue, error) : NULL;
}

bool device_check(Device *device, GError **error)
{
    const char *fault = device->run->fault(device);
    return !fault || fail_as(error, ERROR_CARD, "the GPU failed: %s", fault);
}

bool device_is_full(Device *device, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *rest = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return device_check(device, error) &&
           fail_as(error, device->is_card ? ERROR_CARD : ERROR_FAILED,
                   "there is not enough %smemory %s", device->is_card ? "GPU " : "", rest);
}
