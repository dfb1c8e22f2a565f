/* The comparison of back ends must be able to fail. */
#include "tensor/selftest.h"

#include "tests/engine/test_device.h"

static void agrees_with_plain_c(TestDevice *test)
{
    g_autoptr(Device) plain = cpu_open(&portable_kernels, 1);
    for (size_t i = 0; selftest_case(i); i++) {
        FixedMessage difference = {""};
        selftest_compare(selftest_case(i), plain, test->device, &difference);
        assert_is(difference.text, "");
    }
}

TEST(every_kernel_set_passes_every_case)
{
    on_every_kernel_set(2, agrees_with_plain_c);
}

static bool passes_quick_cases(const BackendOps *altered, FixedMessage *difference)
{
    g_autoptr(Device) cpu = cpu_open(cpu_kernels(0), 1);
    g_autoptr(Device) other = cpu_open(cpu_kernels(0), 1);
    other->ops = altered;
    for (size_t i = 0; i < SELFTEST_QUICK_CASES; i++)
        if (!selftest_compare(selftest_case(i), cpu, other, difference))
            return false;
    return true;
}

static void idle(void)
{
}

TEST(the_quick_cases_miss_no_operation)
{
    g_autoptr(Device) cpu = cpu_open(cpu_kernels(0), 1);
    for (size_t at = offsetof(BackendOps, write_packed); at < offsetof(BackendOps, free_bytes);
         at += sizeof &idle) {
        BackendOps altered = *cpu->ops;
        memcpy((char *)&altered + at, &(void (*)(void)){idle}, sizeof &idle);
        g_assert_false(passes_quick_cases(&altered, &(FixedMessage){""}));
    }
    g_assert_true(passes_quick_cases(cpu->ops, &(FixedMessage){""}));
}

static void clear_too_much(Device *device, Tensor tensor)
{
    g_autofree float *zeros = g_new0(float, tensor_size(tensor) + 1);
    device->ops->write(
        device, (Tensor){tensor.storage, tensor.offset - 1, 1, tensor_size(tensor) + 1}, zeros);
}

TEST(a_guard_shows_an_overrun)
{
    g_autoptr(Device) cpu = cpu_open(cpu_kernels(0), 1);
    BackendOps altered = *cpu->ops;
    altered.clear = clear_too_much;
    FixedMessage difference = {""};
    g_assert_false(passes_quick_cases(&altered, &difference));
    assert_has(difference.text, "element -1 of 35");
}
