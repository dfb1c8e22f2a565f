/* The comparison of back ends must be able to fail. */
#include "compute/comparison.h"

#include "tests/engine/rig.h"

static void agrees_with_plain_c(Rig *rig)
{
    g_autoptr(Device) plain = cpu_open(&portable_kernels, 1);
    for (size_t i = 0; case_at(i); i++) {
        Words difference = {""};
        case_agrees(case_at(i), plain, rig->device, &difference);
        assert_is(difference.text, "");
    }
}

TEST(every_kernel_set_passes_every_case)
{
    on_every_kernel_set(2, agrees_with_plain_c);
}

static bool passes_quick_cases(const Operations *altered, Words *difference)
{
    g_autoptr(Device) cpu = cpu_open(cpu_kernels(0), 1);
    g_autoptr(Device) other = cpu_open(cpu_kernels(0), 1);
    other->run = altered;
    for (size_t i = 0; i < QUICK_CASES; i++)
        if (!case_agrees(case_at(i), cpu, other, difference))
            return false;
    return true;
}

static void idle(void)
{
}

TEST(the_quick_cases_miss_no_operation)
{
    g_autoptr(Device) cpu = cpu_open(cpu_kernels(0), 1);
    for (size_t at = offsetof(Operations, write_frozen); at < offsetof(Operations, free_bytes);
         at += sizeof &idle) {
        Operations altered = *cpu->run;
        memcpy((char *)&altered + at, &(void (*)(void)){idle}, sizeof &idle);
        g_assert_false(passes_quick_cases(&altered, &(Words){""}));
    }
    g_assert_true(passes_quick_cases(cpu->run, &(Words){""}));
}

static void clear_too_much(Device *device, Tensor tensor)
{
    g_autofree float *zeros = g_new0(float, tensor_cells(tensor) + 1);
    device->run->write(
        device, (Tensor){tensor.storage, tensor.offset - 1, 1, tensor_cells(tensor) + 1}, zeros);
}

TEST(a_guard_shows_an_overrun)
{
    g_autoptr(Device) cpu = cpu_open(cpu_kernels(0), 1);
    Operations altered = *cpu->run;
    altered.clear = clear_too_much;
    Words difference = {""};
    g_assert_false(passes_quick_cases(&altered, &difference));
    assert_has(difference.text, "cell -1 of 35");
}
