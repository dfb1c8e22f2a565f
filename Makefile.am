AM_CPPFLAGS = -D_GNU_SOURCE -DMODULE_FOLDER='"$(moduleexecdir)"' -I$(srcdir)/src -I$(srcdir) \
	$(LIBRARIES_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wa,-I$(srcdir) $(CHECKS)
ARFLAGS = cr
LDADD = libactlex.a $(LIBRARIES_LIBS)

bin_PROGRAMS = actlex
actlex_SOURCES = src/main.c

# They hold the version.
$(libactlex_a_OBJECTS) $(libgpu_a_OBJECTS) $(actlex_cairo_so_OBJECTS): $(srcdir)/configure.ac

# They hold the folders of the installation, which configure may change.
src/util/module.$(OBJEXT) man/actlex.1: Makefile

noinst_LIBRARIES = libactlex.a
nodist_libactlex_a_SOURCES = embedded_files.c
libactlex_a_SOURCES =
include src/analysis/sources.am
include src/cli/sources.am
include src/commands/sources.am
include src/data/sources.am
include src/hub/sources.am
include src/import/sources.am
include src/journeys/sources.am
include src/lexicon/sources.am
include src/llm/sources.am
include src/ml/sources.am
include src/nn/sources.am
include src/question/sources.am
include src/render/sources.am
include src/signal/sources.am
include src/stats/sources.am
include src/store/sources.am
include src/tensor/sources.am
include src/text/sources.am
include src/tui/sources.am
include src/util/sources.am
include views/sources.am

# Files that are built into the program.

migrations =
migrations += queries/migrations/001-workspace.sql
migrations += queries/migrations/002-language-models.sql
migrations += queries/migrations/003-equal-sessions.sql
migrations += queries/migrations/004-kept-work.sql
migrations += queries/migrations/005-event-blocks.sql
migrations += queries/migrations/006-studies.sql
migrations += queries/migrations/007-activity-profiles.sql
embedded_sources = $(migrations)
embedded_sources += dialects/aalto.dialect
embedded_sources += dialects/amplitude.dialect
embedded_sources += dialects/buffalo.dialect
embedded_sources += dialects/emaki.dialect
embedded_sources += dialects/ga4.dialect
embedded_sources += dialects/inputlog.dialect
embedded_sources += dialects/jspsych.dialect
embedded_sources += dialects/kaggle-writing.dialect
embedded_sources += dialects/mixpanel.dialect
embedded_sources += dialects/mousetrap.dialect
embedded_sources += dialects/posthog.dialect
embedded_sources += dialects/psychopy.dialect
embedded_sources += dialects/pupil.dialect
embedded_sources += dialects/segment.dialect
embedded_sources += dialects/snowplow.dialect
embedded_sources += dialects/task-mining.dialect
embedded_sources += dialects/tobii-pro-lab.dialect
embedded_sources += dialects/tobii-sdk.dialect
embedded_sources += queries/analyses/corrections.sql
embedded_sources += queries/analyses/elements.sql
embedded_sources += queries/analyses/interfaces.sql
embedded_sources += queries/analyses/keys.sql
embedded_sources += queries/analyses/participants.sql
embedded_sources += queries/analyses/pauses.sql
embedded_sources += queries/analyses/subgoals.sql
embedded_sources += queries/analyses/tasks.sql
embedded_sources += queries/statements/areas.sql
embedded_sources += queries/statements/changes.sql
embedded_sources += queries/statements/events.sql
embedded_sources += queries/statements/goals.sql
embedded_sources += queries/statements/import.sql
embedded_sources += queries/statements/invalidation.sql
embedded_sources += queries/statements/journeys.sql
embedded_sources += queries/statements/language.sql
embedded_sources += queries/statements/lexicon.sql
embedded_sources += queries/statements/prediction.sql
embedded_sources += queries/statements/recognition.sql
embedded_sources += queries/statements/sessions.sql
embedded_sources += queries/statements/workspace.sql
embedded_sources += src/analysis/goals/goal-names.txt
embedded_sources += src/data/common-words.txt
embedded_sources += src/data/ordinary-words.txt
embedded_sources += src/llm/subgoal-examples.txt
embedded_sources += src/question/synonyms.txt
embedded_sources += src/question/word-classes.txt
embedded_sources += src/render/report.css
samples = sample-data/input.csv sample-data/traces.csv sample-data/text-formatting.csv sample-data/web-shop.csv

noinst_PROGRAMS = sample-data/simulate
sample_data_simulate_SOURCES = \
	sample-data/formatting.c sample-data/formatting.h \
	sample-data/person.h \
	sample-data/shop.c sample-data/shop.h \
	sample-data/simulate.c
sample_data_simulate_LDADD = $(LIBRARIES_LIBS)

$(samples): sample-data/simulate$(EXEEXT)
	$(AM_V_GEN)sample-data/simulate `basename $@ .csv` >$@.new && mv $@.new $@

noinst_PROGRAMS += queries/flatten
queries_flatten_SOURCES = queries/flatten.c
queries_flatten_LDADD = $(LIBRARIES_LIBS)

queries/schema.sql: queries/flatten$(EXEEXT) $(migrations)
	$(AM_V_GEN)queries/flatten `printf '$(srcdir)/%s ' $(migrations)` >$@.new && mv $@.new $@

generated = $(samples) queries/schema.sql
embedded_files.c: build-aux/embed $(embedded_sources) $(generated)
	$(AM_V_GEN)$(SHELL) $(srcdir)/build-aux/embed $(srcdir) $(embedded_sources) $(generated) >$@.new && mv $@.new $@

CLEANFILES = embedded_files.c $(generated)
EXTRA_DIST = build-aux/embed $(embedded_sources)

# Modules, which are loaded when they are needed. One writes figures as PDF and PNG.

moduleexecdir = $(pkglibdir)
moduleexec_PROGRAMS = actlex-cairo.so
actlex_cairo_so_SOURCES = src/render/figure/cairo_module.c
actlex_cairo_so_CFLAGS = $(AM_CFLAGS) $(CAIRO_CFLAGS) -fPIC -fvisibility=hidden
actlex_cairo_so_LDFLAGS = -shared
actlex_cairo_so_LDADD = $(CAIRO_LIBS)

# The other is the CUDA back end, which needs no GLib.

gpu_kernels = \
	src/tensor/cuda/kernel_attention.h \
	src/tensor/cuda/kernel_reduce.h \
	src/tensor/cuda/kernel_elementwise.h \
	src/tensor/cuda/kernel_norms.h \
	src/tensor/cuda/kernel_attention_tiles.h \
	src/tensor/cuda/kernel_gemm.h \
	src/tensor/cuda/kernel_mma.h \
	src/tensor/cuda/kernel_rows.h \
	src/tensor/cuda/kernels.cu src/tensor/cuda/kernels.h
module_cflags = $(AM_CFLAGS) $(CUDA_CPPFLAGS) -fPIC -fvisibility=hidden
gpu_libraries = libgpu.a gpu-kernels.o -lcudart_static -lstdc++ -lrt
if HAVE_CUDA
noinst_LIBRARIES += libgpu.a
moduleexec_PROGRAMS += actlex-cuda.so
endif
libgpu_a_SOURCES = \
	src/tensor/cuda/attention.c \
	src/tensor/cuda/cuda_device.c src/tensor/cuda/cuda_device.h \
	src/tensor/cuda/memory.c \
	src/tensor/cuda/gemm.c \
	src/tensor/cuda/launch.c src/tensor/cuda/launch.h \
	src/tensor/cuda/packed.c \
	src/tensor/cuda/rows.c
libgpu_a_CFLAGS = $(module_cflags)
module_ldflags = -shared -Wl,--undefined=actlex_cuda
actlex_cuda_so_SOURCES = src/tensor/cuda/cublas.c src/tensor/cuda/cublas.h
actlex_cuda_so_CFLAGS = $(module_cflags)
actlex_cuda_so_LDFLAGS = $(module_ldflags) $(CUDA_LDFLAGS)
actlex_cuda_so_LDADD = $(gpu_libraries)

# Later GPUs than those two compile the last form for themselves.
gpu-kernels.o: $(gpu_kernels) src/util/compat.h src/tensor/device.h src/tensor/dropout.h
	$(AM_V_GEN)$(NVCC) -c -o $@ -I$(srcdir)/src $(CUDA_CHECKS) -Xcompiler -fPIC,-Wall,-Wextra \
	    -gencode arch=compute_80,code=sm_80 -gencode 'arch=compute_90,code=[sm_90,compute_90]' \
	    $(srcdir)/src/tensor/cuda/kernels.cu

CLEANFILES += gpu-kernels.o
EXTRA_DIST += $(gpu_kernels) src/tensor/cuda/module.h

# The built-in adapters, which the assembler reads.

adapter_files = \
	adapters/goals/adapter_config.json adapters/goals/adapter_model.safetensors \
	adapters/search/adapter_config.json adapters/search/adapter_model.safetensors \
	adapters/summaries/adapter_config.json adapters/summaries/adapter_model.safetensors \
	adapters/summaries_large/adapter_config.json adapters/summaries_large/adapter_model.safetensors
src/llm/built_in_adapters.$(OBJEXT): $(adapter_files)
EXTRA_DIST += $(adapter_files) adapters/goals/goals.tsv adapters/search/queries.tsv adapters/summaries/targets.tsv
adapter_credits = \
	adapters/goals/README.md adapters/search/README.md \
	adapters/summaries/README.md adapters/summaries_large/README.md

# The manual. Its list of commands comes from the command table.

noinst_PROGRAMS += man/reference
man1_MANS = man/actlex.1
dist_man5_MANS = man/actlex-workspace.5
documents = \
	docs/concepts.md \
	docs/guides/choosing-a-command.md \
	docs/guides/clickstream.md \
	docs/guides/clusters.md \
	docs/guides/figures.md \
	docs/guides/gaze.md \
	docs/guides/goals.md \
	docs/guides/gpu.md \
	docs/guides/importing.md \
	docs/guides/prediction.md \
	docs/guides/recognition.md \
	docs/guides/search.md \
	docs/guides/sessions.md \
	docs/guides/study.md \
	docs/guides/summaries.md \
	docs/guides/troubleshooting.md \
	docs/guides/vocabulary.md \
	docs/images/report.png \
	docs/images/trajectories.svg \
	docs/images/workbench.png \
	docs/methods/findings.md \
	docs/methods/gaze.md \
	docs/methods/goals.md \
	docs/methods/journeys.md \
	docs/methods/measures.md \
	docs/methods/papers.md \
	docs/methods/prediction.md \
	docs/methods/recognition.md \
	docs/methods/results.md \
	docs/methods/search.md \
	docs/methods/statistics.md \
	docs/methods/summaries.md \
	docs/methods/vocabulary.md \
	docs/privacy.md \
	docs/reference/areas.md \
	docs/reference/columns.md \
	docs/reference/commands.md \
	docs/reference/dialects.md \
	docs/reference/formats.md \
	docs/reference/loggers.md \
	docs/reference/models.md \
	docs/reference/patterns.md \
	docs/reference/scripting.md \
	docs/reference/workbench.md \
	docs/reference/workspace.md \
	docs/tutorial.md
completionsdir = $(datadir)/bash-completion/completions
dist_completions_DATA = completions/actlex
nobase_dist_doc_DATA = README.md ARCHITECTURE.md CHANGELOG.md CONTRIBUTING.md $(documents) $(adapter_credits)
EXTRA_DIST += docs/images/make

man/actlex.1: man/actlex.1.in man/reference$(EXEEXT)
	$(AM_V_GEN)man/reference roff >$@.part && sed -e 's|@''VERSION@|$(VERSION)|' \
	    -e 's|@''DOCDIR@|$(docdir)|' -e '/^@''REFERENCE@/{r $@.part' -e 'd;}' \
	    $(srcdir)/man/actlex.1.in >$@.new && rm $@.part && mv $@.new $@

docs: man/reference$(EXEEXT)
	man/reference markdown >$(srcdir)/docs/reference/commands.md

CLEANFILES += man/actlex.1
EXTRA_DIST += man/actlex.1.in quickstart build-aux/install-packages

# The Debian package.

EXTRA_DIST += debian/changelog debian/control debian/copyright debian/rules debian/source/format
EXTRA_DIST += build-aux/check-packages

dist-hook:
	@head -n 1 $(srcdir)/debian/changelog | grep -qF '($(VERSION))' || \
	    { echo 'debian/changelog must start with version $(VERSION)' >&2; exit 1; }

# Tests. Each program prints TAP.

check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = \
	tests/support/gpu.c tests/support/gpu.h \
	tests/support/decoders.c tests/support/decoders.h \
	tests/support/encoders.c tests/support/encoders.h \
	tests/support/letter_logs.c tests/support/letter_logs.h \
	tests/support/logs.c tests/support/logs.h \
	tests/support/reference.c tests/support/reference.h \
	tests/support/test.c tests/support/test.h \
	tests/support/transcript.c tests/support/transcript.h
test_cppflags = $(AM_CPPFLAGS) -DSOURCE_FOLDER='"$(abs_srcdir)"' -DBUILD_FOLDER='"$(abs_builddir)"'
tests_libsupport_a_CPPFLAGS = $(test_cppflags)
test_libraries = tests/libsupport.a $(LDADD)

test_programs = tests/test-unit tests/test-engine tests/test-commands tests/test-real
tests_test_unit_SOURCES =
include tests/unit/sources.am
tests_test_unit_CPPFLAGS = $(test_cppflags)
tests_test_unit_LDADD = $(test_libraries)
tests_test_engine_SOURCES =
include tests/engine/sources.am
tests_test_engine_LDADD = $(test_libraries)
tests_test_commands_SOURCES =
include tests/commands/sources.am
tests_test_commands_CPPFLAGS = $(test_cppflags)
tests_test_commands_LDADD = $(test_libraries)
tests_test_real_SOURCES =
include tests/real/sources.am
tests_test_real_CPPFLAGS = $(test_cppflags)
tests_test_real_LDADD = $(test_libraries)

# Built on request, as by `make tests/bench-gemm`
EXTRA_PROGRAMS = tests/bench-gemm tests/bench-inference tests/bench-trees
tests_bench_gemm_SOURCES = tests/bench/gemm.c
tests_bench_inference_SOURCES = tests/bench/inference.c
tests_bench_trees_SOURCES = tests/bench/trees.c
CLEANFILES += $(EXTRA_PROGRAMS)

if HAVE_VTERM
test_programs += tests/test-screens
endif
tests_test_screens_SOURCES =
include tests/screens/sources.am
tests_test_screens_CPPFLAGS = $(test_cppflags) $(VTERM_CFLAGS)
tests_test_screens_LDADD = $(test_libraries) $(VTERM_LIBS) -lutil

check_PROGRAMS = $(test_programs)
if HAVE_CUDA
check_LIBRARIES += tests/libemulation.a
test_programs += tests/test-gpu tests/test-emulation
check_PROGRAMS += tests/emulated-cuda.so
endif
tests_libemulation_a_SOURCES = \
	tests/cuda/blas.c \
	tests/cuda/kernels.c \
	tests/cuda/runtime.c tests/cuda/runtime.h \
	tests/cuda/threads.c tests/cuda/threads.h
tests_libemulation_a_CFLAGS = $(module_cflags)
emulated_libraries = libgpu.a tests/libemulation.a $(LIBRARIES_LIBS)
tests_test_gpu_SOURCES = tests/cuda/compare.c src/tensor/cuda/cublas.c
tests_test_gpu_CFLAGS = $(module_cflags)
tests_test_gpu_LDFLAGS = $(CUDA_LDFLAGS)
tests_test_gpu_LDADD = libactlex.a $(gpu_libraries) $(OPENBLAS_LIBS)
tests_test_emulation_SOURCES = tests/cuda/compare.c
tests_test_emulation_LDADD = libactlex.a $(emulated_libraries)
tests_emulated_cuda_so_SOURCES =
tests_emulated_cuda_so_LDFLAGS = $(module_ldflags)
tests_emulated_cuda_so_LDADD = $(emulated_libraries)

# Which folder may use which, and whether all the public headers compile together.
check-layers: libactlex.a
	$(AM_V_at)$(SHELL) $(srcdir)/build-aux/check-layers $(srcdir) $(libactlex_a_OBJECTS)
	$(AM_V_at)printf '#include "%s"\n' $(libactlex_a_SOURCES) | grep '\.h"' | grep -v '/cpu/\|/cuda/' | \
	    $(COMPILE) -fsyntax-only -x c -
check-local: check-layers
EXTRA_DIST += build-aux/check-layers build-aux/layers

TESTS = $(test_programs)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
EXTRA_DIST += tests/support/leaks.supp tests/fuzz/entry.c tests/fuzz/run tests/fuzz/seeds
EXTRA_DIST += tests/cuda/standalone tests/golden tests/tally tests/workspaces tests/reference tests/labels tests/bench

clean-local:
	rm -rf tests/models

EXTRA_DIST += .clang-format .clang-tidy

.PHONY: check-layers docs
