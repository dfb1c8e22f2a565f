AM_CPPFLAGS = -D_GNU_SOURCE -DMODULE_FOLDER='"$(moduleexecdir)"' -I$(srcdir)/src -I$(srcdir) \
	$(LIBRARIES_CFLAGS)
AM_CFLAGS = -std=gnu11 -pthread -Wa,-I$(srcdir) $(CHECKS)
ARFLAGS = cr
LDADD = libactlex.a $(LIBRARIES_LIBS)

bin_PROGRAMS = actlex
actlex_SOURCES = src/shell/main.c

# They hold the version.
$(libactlex_a_OBJECTS) $(libcard_a_OBJECTS): $(srcdir)/configure.ac

noinst_LIBRARIES = libactlex.a
nodist_libactlex_a_SOURCES = embedded_files.c
libactlex_a_SOURCES = \
	src/base/arranger.c src/base/arranger.h \
	src/base/embedded.c src/base/embedded.h \
	src/base/error.c src/base/error.h \
	src/base/event.c src/base/event.h \
	src/base/job.c src/base/job.h \
	src/base/names.c src/base/names.h \
	src/base/numbers.c src/base/numbers.h \
	src/base/own_log.h \
	src/base/packing.c src/base/packing.h \
	src/base/pattern.c src/base/pattern.h \
	src/base/plain.h \
	src/base/pool.c src/base/pool.h \
	src/base/privacy.c src/base/privacy.h \
	src/base/random.h \
	src/base/result.c src/base/result.h \
	src/base/secret_fields.c src/base/secret_fields.h \
	src/base/secrets.c src/base/secrets.h \
	src/base/shelf.c src/base/shelf.h \
	src/base/table.c src/base/table.h \
	src/base/text.c src/base/text.h \
	src/base/times.c src/base/times.h \
	src/base/typed_values.c src/base/typed_values.h \
	src/base/unversioned.c src/base/unversioned.h \
	src/base/value.h \
	src/store/comparison.c src/store/comparison.h \
	src/store/condition.c src/store/condition.h \
	src/store/connection.h \
	src/store/detached.c src/store/detached.h \
	src/store/dropping.c src/store/dropping.h \
	src/store/event_writer.c src/store/event_writer.h \
	src/store/labels.c src/store/labels.h \
	src/store/lock.c src/store/lock.h \
	src/store/opening.c \
	src/store/query.c src/store/query.h \
	src/store/sessions.c src/store/sessions.h \
	src/store/splitting.c src/store/splitting.h \
	src/store/undo.c src/store/undo.h \
	src/store/user_sql.c src/store/user_sql.h \
	src/store/word_index.c src/store/word_index.h \
	src/store/workspace.c src/store/workspace.h \
	src/import/collector.c src/import/collector.h \
	src/import/delimited.c src/import/delimited.h \
	src/import/dialect.c src/import/dialect.h \
	src/import/dialect_sample.c src/import/dialect_sample.h \
	src/import/dom.c src/import/dom.h \
	src/import/eyelink.c src/import/eyelink.h \
	src/import/fields.c src/import/fields.h \
	src/import/input.c src/import/input.h \
	src/import/json.c src/import/json.h \
	src/import/json_logs.c src/import/json_logs.h \
	src/import/keys.c src/import/keys.h \
	src/import/layout.c src/import/layout.h \
	src/import/limits.h \
	src/import/load.h \
	src/import/loader.c src/import/loader.h \
	src/import/mind2web.c \
	src/import/motif.c \
	src/import/origin.c src/import/origin.h \
	src/import/own_rows.c src/import/own_rows.h \
	src/import/page.c src/import/page.h \
	src/import/participants.c src/import/participants.h \
	src/import/queries.c src/import/queries.h \
	src/import/readers.c src/import/readers.h \
	src/import/reading.c src/import/reading.h \
	src/import/recorder.c \
	src/import/records.c src/import/records.h \
	src/import/reimport.c src/import/reimport.h \
	src/import/releases.c src/import/releases.h \
	src/import/row_events.c src/import/row_events.h \
	src/import/row_places.c src/import/row_places.h \
	src/import/rows.c src/import/rows.h \
	src/import/rrweb.c src/import/rrweb.h \
	src/import/secret_columns.c src/import/secret_columns.h \
	src/import/selenium.c \
	src/import/spellings.c src/import/spellings.h \
	src/import/tables.c src/import/tables.h \
	src/import/time_units.c src/import/time_units.h \
	src/import/traces.c src/import/traces.h \
	src/import/translation.c src/import/translation.h \
	src/import/walk.c src/import/walk.h \
	src/import/web.c src/import/web.h \
	src/import/xes.c src/import/xes.h \
	src/signal/gaze_events.c src/signal/gaze_events.h \
	src/signal/gaze_features.c src/signal/gaze_features.h \
	src/signal/gaze_peaks.c src/signal/gaze_peaks.h \
	src/signal/gaze_shape.c src/signal/gaze_shape.h \
	src/signal/gaze_thresholds.c src/signal/gaze_thresholds.h \
	src/signal/gaze_track.c src/signal/gaze_track.h \
	src/signal/idt.c src/signal/idt.h \
	src/signal/measures.c src/signal/measures.h \
	src/signal/mouse_rests.c src/signal/mouse_rests.h \
	src/signal/trajectory.c src/signal/trajectory.h \
	src/lexicon/atoms.c src/lexicon/atoms.h \
	src/lexicon/bpe.c src/lexicon/bpe.h \
	src/lexicon/chords.c src/lexicon/chords.h \
	src/lexicon/describe.c src/lexicon/describe.h \
	src/lexicon/gestures.c src/lexicon/gestures.h \
	src/lexicon/matcher.c src/lexicon/matcher.h \
	src/lexicon/merger.c src/lexicon/merger.h \
	src/lexicon/sequences.c src/lexicon/sequences.h \
	src/lexicon/traits.c src/lexicon/traits.h \
	src/lexicon/vocabulary.c src/lexicon/vocabulary.h \
	src/compute/cases.c src/compute/cases.h \
	src/compute/comparison.c src/compute/comparison.h \
	src/compute/device.h \
	src/compute/devices.c src/compute/devices.h \
	src/compute/mask.h \
	src/compute/tensors.c src/compute/tensors.h \
	src/compute/cpu/avx2.c \
	src/compute/cpu/avx512.c \
	src/compute/cpu/avx512_vnni.c \
	src/compute/cpu/blas.c src/compute/cpu/blas.h \
	src/compute/cpu/cpu.c src/compute/cpu/cpu.h \
	src/compute/cpu/decoder.c src/compute/cpu/decoder.h \
	src/compute/cpu/frozen.c src/compute/cpu/frozen.h \
	src/compute/cpu/kernel_attention.h \
	src/compute/cpu/kernel_decoder.h \
	src/compute/cpu/kernel_frozen.h \
	src/compute/cpu/kernel_product.h \
	src/compute/cpu/kernel_rows.h \
	src/compute/cpu/kernel_set.h \
	src/compute/cpu/kernel_strands.h \
	src/compute/cpu/kernel_vectors.h \
	src/compute/cpu/kernels.h \
	src/compute/cpu/portable.c \
	src/compute/cpu/products.c src/compute/cpu/products.h \
	src/compute/cpu/state.h \
	src/nets/adapter.c src/nets/adapter.h \
	src/nets/autoencoder.c src/nets/autoencoder.h \
	src/nets/bert.c src/nets/bert.h \
	src/nets/classifier.c src/nets/classifier.h \
	src/nets/generation.c src/nets/generation.h \
	src/nets/language_net.c src/nets/language_net.h \
	src/nets/net_shape.c \
	src/nets/network_recogniser.c src/nets/network_recogniser.h \
	src/nets/pass.c src/nets/pass.h \
	src/nets/stack.c src/nets/stack.h \
	src/nets/training.c src/nets/training.h \
	src/nets/transformer.c src/nets/transformer.h \
	src/nets/tuning.c src/nets/tuning.h \
	src/nets/weights.c src/nets/weights.h \
	src/learn/bayes.c src/learn/bayes.h \
	src/learn/contexts.c src/learn/contexts.h \
	src/learn/dense.h \
	src/learn/elimination.c src/learn/elimination.h \
	src/learn/evidence.c src/learn/evidence.h \
	src/learn/forest.c src/learn/forest.h \
	src/learn/fusion.c src/learn/fusion.h \
	src/learn/lbfgs.c src/learn/lbfgs.h \
	src/learn/linear_recogniser.c src/learn/linear_recogniser.h \
	src/learn/logistic.c src/learn/logistic.h \
	src/learn/metrics.c src/learn/metrics.h \
	src/learn/mixture.c src/learn/mixture.h \
	src/learn/probabilities.c src/learn/probabilities.h \
	src/learn/significance.c src/learn/significance.h \
	src/learn/sparse.c src/learn/sparse.h \
	src/learn/tfidf.c src/learn/tfidf.h \
	src/learn/tree.c src/learn/tree.h \
	src/learn/windows.c src/learn/windows.h \
	src/models/chat_reply.c src/models/chat_reply.h \
	src/models/download.c src/models/download.h \
	src/models/http.c src/models/http.h \
	src/models/hub.c src/models/hub.h \
	src/models/json_file.c src/models/json_file.h \
	src/models/pair_tokenizer.c \
	src/models/safetensors.c src/models/safetensors.h \
	src/models/server.c src/models/server.h \
	src/models/shards.c src/models/shards.h \
	src/models/tokenizer.c src/models/tokenizer.h \
	src/models/unigram_tokenizer.c \
	src/models/wordpiece.c src/models/wordpiece.h \
	src/language/account.c src/language/account.h \
	src/language/adapter_files.c src/language/adapter_files.h \
	src/language/answers.c \
	src/language/author.c src/language/author.h \
	src/language/bleu.c src/language/bleu.h \
	src/language/drafting.c src/language/drafting.h \
	src/language/encoder.c src/language/encoder.h \
	src/language/encoder_config.c src/language/encoder_config.h \
	src/language/gist.c src/language/gist.h \
	src/language/grounding.c src/language/grounding.h \
	src/language/language_model.c src/language/language_model.h \
	src/language/meteor.c src/language/meteor.h \
	src/language/naming.c src/language/naming.h \
	src/language/ngrams.c src/language/ngrams.h \
	src/language/porter.c src/language/porter.h \
	src/language/rouge.c src/language/rouge.h \
	src/language/routes.c src/language/routes.h \
	src/language/similarity.c src/language/similarity.h \
	src/language/summarise_commands.c \
	src/language/summarise_input.c \
	src/language/summarise_ui.c \
	src/language/summary.c src/language/summary.h \
	src/language/tokens.c src/language/tokens.h \
	src/language/vectors.c src/language/vectors.h \
	src/language/wordnet.c src/language/wordnet.h \
	src/language/words.c src/language/words.h \
	src/analysis/authoring.c src/analysis/authoring.h \
	src/analysis/cohorts.c src/analysis/cohorts.h \
	src/analysis/corpus.c src/analysis/corpus.h \
	src/analysis/cutting.c src/analysis/cutting.h \
	src/analysis/embeddings.c src/analysis/embeddings.h \
	src/analysis/estimate.c src/analysis/estimate.h \
	src/analysis/examples.c src/analysis/examples.h \
	src/analysis/experiment.c src/analysis/experiment.h \
	src/analysis/fold.c src/analysis/fold.h \
	src/analysis/lexicon.c src/analysis/lexicon.h \
	src/analysis/masking.c src/analysis/masking.h \
	src/analysis/occurrences.c src/analysis/occurrences.h \
	src/analysis/passages.c src/analysis/passages.h \
	src/analysis/plan.c src/analysis/plan.h \
	src/analysis/ranking.c src/analysis/ranking.h \
	src/analysis/reasons.c src/analysis/reasons.h \
	src/analysis/recognition.c src/analysis/recognition.h \
	src/analysis/shards.c src/analysis/shards.h \
	src/analysis/spans.c src/analysis/spans.h \
	src/analysis/study.c src/analysis/study.h \
	src/analysis/summaries.c src/analysis/summaries.h \
	src/analysis/synonyms.c src/analysis/synonyms.h \
	src/analysis/task_model.c src/analysis/task_model.h \
	src/prediction/choices.c src/prediction/choices.h \
	src/prediction/crossroads.c src/prediction/crossroads.h \
	src/prediction/elements.c src/prediction/elements.h \
	src/prediction/ensemble.c src/prediction/ensemble.h \
	src/prediction/guesser.h \
	src/prediction/inputs.c src/prediction/inputs.h \
	src/prediction/paper_guessers.c \
	src/prediction/predictor.c src/prediction/predictor.h \
	src/prediction/sequence_guesser.c \
	src/prediction/trails.c src/prediction/trails.h \
	src/prediction/trial.c src/prediction/trial.h \
	src/report/canvas.c src/report/canvas.h \
	src/report/chart.c src/report/chart.h \
	src/report/data.c src/report/data.h \
	src/report/document.c src/report/document.h \
	src/report/event_log.c src/report/event_log.h \
	src/report/grid.c src/report/grid.h \
	src/report/html.c \
	src/report/lines.c src/report/lines.h \
	src/report/markdown.c \
	src/report/places.c src/report/places.h \
	src/report/plain.c src/report/plain.h \
	src/report/plot.c src/report/plot.h \
	src/report/plot_lines.c \
	src/report/plot_places.c \
	src/report/svg.c src/report/svg.h \
	src/commands/activities.c src/commands/activities.h \
	src/commands/authors.c src/commands/authors.h \
	src/commands/call.c src/commands/call.h \
	src/commands/changes.c src/commands/changes.h \
	src/commands/command.c src/commands/command.h \
	src/commands/complete.c src/commands/complete.h \
	src/commands/context.c \
	src/commands/curriculum.c src/commands/curriculum.h \
	src/commands/curve.c \
	src/commands/differ.c \
	src/commands/drop.c \
	src/commands/export.c \
	src/commands/export_sessions.c src/commands/export_sessions.h \
	src/commands/find.c \
	src/commands/findings.c src/commands/findings.h \
	src/commands/forecast.c src/commands/forecast.h \
	src/commands/formats.c \
	src/commands/frequent.c \
	src/commands/gaze.c \
	src/commands/gaze_charts.c src/commands/gaze_charts.h \
	src/commands/geometry.c src/commands/geometry.h \
	src/commands/guess.c \
	src/commands/help.c \
	src/commands/import.c \
	src/commands/invocation.c src/commands/invocation.h \
	src/commands/label.c \
	src/commands/looks.c src/commands/looks.h \
	src/commands/markers.c src/commands/markers.h \
	src/commands/matching.c src/commands/matching.h \
	src/commands/measures.c src/commands/measures.h \
	src/commands/merge.c src/commands/merge.h \
	src/commands/models.c \
	src/commands/outputs.c src/commands/outputs.h \
	src/commands/plans.c src/commands/plans.h \
	src/commands/predict.c src/commands/predict.h \
	src/commands/prediction_tables.c src/commands/prediction_tables.h \
	src/commands/previews.c src/commands/previews.h \
	src/commands/recognise.c \
	src/commands/report.c \
	src/commands/routes.c src/commands/routes.h \
	src/commands/saved_models.c src/commands/saved_models.h \
	src/commands/score.c \
	src/commands/scripts.c \
	src/commands/sessions.c \
	src/commands/show.c \
	src/commands/sitting.c src/commands/sitting.h \
	src/commands/split.c src/commands/split.h \
	src/commands/sql.c src/commands/sql.h \
	src/commands/summarise.c \
	src/commands/sweep.c \
	src/commands/synonyms.c \
	src/commands/task_tables.c src/commands/task_tables.h \
	src/commands/tune.c \
	src/commands/undo.c \
	src/commands/values.c src/commands/values.h \
	src/commands/vocabulary.c \
	src/shell/bindings.c src/shell/bindings.h \
	src/shell/chrome.c src/shell/chrome.h \
	src/shell/console.c src/shell/console.h \
	src/shell/desk.c src/shell/desk.h \
	src/shell/frame.c src/shell/frame.h \
	src/shell/pane.c src/shell/pane.h \
	src/shell/progress.c src/shell/progress.h \
	src/shell/prompt.c src/shell/prompt.h \
	src/shell/questions.c src/shell/questions.h \
	src/shell/repl.c src/shell/repl.h \
	src/shell/rescue.c src/shell/rescue.h \
	src/shell/screen.c src/shell/screen.h \
	src/shell/task.c src/shell/task.h \
	src/shell/terminal.c src/shell/terminal.h \
	src/shell/typed_lines.c src/shell/typed_lines.h \
	src/shell/workbench.c src/shell/workbench.h \
	views/alignment.c \
	views/context.c \
	views/curve.c \
	views/frequent.c \
	views/gaze.c \
	views/help.c \
	views/lengths.c \
	views/measures.c \
	views/prediction.c \
	views/routes.c \
	views/search.c \
	views/sessions.c \
	views/sql.c \
	views/sweep.c \
	views/synonyms.c \
	views/table.c \
	views/tasks.c \
	views/timeline.c \
	views/tuning.c \
	views/view.c views/view.h \
	views/vocabulary.c

# Files that are built into the program.

embedded_sources = \
	dialects/aalto.dialect \
	dialects/buffalo.dialect \
	dialects/emaki.dialect \
	dialects/pupil.dialect \
	dialects/task-mining.dialect \
	dialects/tobii-pro-lab.dialect \
	dialects/tobii-sdk.dialect \
	queries/analyses/corrections.sql \
	queries/analyses/elements.sql \
	queries/analyses/interfaces.sql \
	queries/analyses/keys.sql \
	queries/analyses/participants.sql \
	queries/analyses/pauses.sql \
	queries/analyses/subgoals.sql \
	queries/analyses/tasks.sql \
	queries/migrations/001-workspace.sql \
	queries/migrations/002-language-models.sql \
	queries/migrations/003-equal-sessions.sql \
	queries/migrations/004-kept-work.sql \
	queries/statements/changes.sql \
	queries/statements/import.sql \
	queries/statements/language.sql \
	queries/statements/lexicon.sql \
	queries/statements/prediction.sql \
	queries/statements/recognition.sql \
	queries/statements/sessions.sql \
	queries/statements/workspace.sql \
	src/language/subgoal-examples.txt \
	src/report/report.css \
	src/base/common-words.txt \
	src/base/ordinary-words.txt
samples = sample-data/input.csv sample-data/traces.csv sample-data/text-formatting.csv

noinst_PROGRAMS = sample-data/simulate
sample_data_simulate_SOURCES = \
	sample-data/formatting.c sample-data/formatting.h \
	sample-data/person.h \
	sample-data/simulate.c
sample_data_simulate_LDADD = $(LIBRARIES_LIBS)

$(samples): sample-data/simulate$(EXEEXT)
	$(AM_V_GEN)sample-data/simulate `basename $@ .csv` >$@.new && mv $@.new $@

embedded_files.c: build-aux/embed $(embedded_sources) $(samples)
	$(AM_V_GEN)$(SHELL) $(srcdir)/build-aux/embed $(srcdir) $(embedded_sources) $(samples) >$@.new && mv $@.new $@

CLEANFILES = embedded_files.c $(samples)
EXTRA_DIST = build-aux/embed $(embedded_sources)

# The CUDA back end: a module that is loaded when it is needed, and needs no GLib.

moduleexecdir = $(pkglibdir)
card_kernels = \
	src/compute/cuda/kernel_attention.h \
	src/compute/cuda/kernel_blocks.h \
	src/compute/cuda/kernel_cells.h \
	src/compute/cuda/kernel_norms.h \
	src/compute/cuda/kernel_pairs.h \
	src/compute/cuda/kernel_product.h \
	src/compute/cuda/kernel_rows.h \
	src/compute/cuda/kernels.cu src/compute/cuda/kernels.h
module_cflags = $(AM_CFLAGS) $(CUDA_CPPFLAGS) -fPIC -fvisibility=hidden
card_libraries = libcard.a card-kernels.o -lcudart_static -lstdc++ -lrt
if HAVE_CUDA
noinst_LIBRARIES += libcard.a
moduleexec_PROGRAMS = actlex-cuda.so
endif
libcard_a_SOURCES = \
	src/compute/cuda/attention.c \
	src/compute/cuda/card.c src/compute/cuda/card.h \
	src/compute/cuda/memory.c \
	src/compute/cuda/products.c \
	src/compute/cuda/rows.c
libcard_a_CFLAGS = $(module_cflags)
module_ldflags = -shared -Wl,--undefined=actlex_cuda
actlex_cuda_so_SOURCES = src/compute/cuda/cublas.c src/compute/cuda/cublas.h
actlex_cuda_so_CFLAGS = $(module_cflags)
actlex_cuda_so_LDFLAGS = $(module_ldflags) $(CUDA_LDFLAGS)
actlex_cuda_so_LDADD = $(card_libraries)

# Later cards than those two compile the last form for themselves.
card-kernels.o: $(card_kernels) src/base/plain.h src/compute/device.h src/compute/mask.h
	$(AM_V_GEN)$(NVCC) -c -o $@ -I$(srcdir)/src $(CUDA_CHECKS) -Xcompiler -fPIC,-Wall,-Wextra \
	    -gencode arch=compute_80,code=sm_80 -gencode 'arch=compute_90,code=[sm_90,compute_90]' \
	    $(srcdir)/src/compute/cuda/kernels.cu

CLEANFILES += card-kernels.o
EXTRA_DIST += $(card_kernels) src/compute/cuda/module.h

# The built-in adapter, which the assembler reads.

adapter_files = adapters/summaries/adapter_config.json adapters/summaries/adapter_model.safetensors
src/language/adapter_files.$(OBJEXT): $(adapter_files)
EXTRA_DIST += $(adapter_files) adapters/summaries/README.md

# The manual. Its list of commands comes from the command table.

noinst_PROGRAMS += man/reference
man1_MANS = man/actlex.1
dist_man5_MANS = man/actlex-workspace.5
documents = \
	docs/clusters.md \
	docs/commands.md \
	docs/developing.md \
	docs/dialects.md \
	docs/gaze.md \
	docs/gpu.md \
	docs/importing.md \
	docs/methods.md \
	docs/models.md \
	docs/prediction.md \
	docs/privacy.md \
	docs/recognition.md \
	docs/results.md \
	docs/scripting.md \
	docs/search.md \
	docs/summaries.md \
	docs/workbench.md \
	docs/workspace.md
completionsdir = $(datadir)/bash-completion/completions
dist_completions_DATA = completions/actlex
dist_doc_DATA = README.md CHANGELOG.md $(documents)

man/actlex.1: man/actlex.1.in man/reference$(EXEEXT)
	$(AM_V_GEN)man/reference roff >$@.part && sed -e 's|@''VERSION@|$(VERSION)|' \
	    -e 's|@''DOCDIR@|$(docdir)|' -e '/^@''REFERENCE@/{r $@.part' -e 'd;}' \
	    $(srcdir)/man/actlex.1.in >$@.new && rm $@.part && mv $@.new $@

docs: man/reference$(EXEEXT)
	man/reference markdown >$(srcdir)/docs/commands.md

CLEANFILES += man/actlex.1
EXTRA_DIST += man/actlex.1.in quickstart build-aux/install-packages

# Tests. Each program prints TAP.

check_LIBRARIES = tests/libsupport.a
tests_libsupport_a_SOURCES = \
	tests/support/card.c tests/support/card.h \
	tests/support/decoders.c tests/support/decoders.h \
	tests/support/encoders.c tests/support/encoders.h \
	tests/support/logs.c tests/support/logs.h \
	tests/support/reference.c tests/support/reference.h \
	tests/support/test.c tests/support/test.h \
	tests/support/transcript.c tests/support/transcript.h
test_cppflags = $(AM_CPPFLAGS) -DSOURCE_FOLDER='"$(abs_srcdir)"' -DBUILD_FOLDER='"$(abs_builddir)"'
tests_libsupport_a_CPPFLAGS = $(test_cppflags)
test_libraries = tests/libsupport.a $(LDADD)

test_programs = tests/test-unit tests/test-engine tests/test-commands tests/test-real
tests_test_unit_SOURCES = \
	tests/fuzz/targets.c tests/fuzz/targets.h \
	tests/unit/arranging.c \
	tests/unit/atoms.c \
	tests/unit/bpe.c \
	tests/unit/card.c \
	tests/unit/classifiers.c \
	tests/unit/decoders.c \
	tests/unit/drawing.c \
	tests/unit/fuzzing.c \
	tests/unit/gaze.c \
	tests/unit/grades.c \
	tests/unit/learning.c \
	tests/unit/lines.c \
	tests/unit/meaning.c \
	tests/unit/secrets.c \
	tests/unit/significance.c \
	tests/unit/spellings.c
tests_test_unit_CPPFLAGS = $(test_cppflags)
tests_test_unit_LDADD = $(test_libraries)
tests_test_engine_SOURCES = \
	tests/engine/comparison.c \
	tests/engine/decoder.c \
	tests/engine/differences.c tests/engine/differences.h \
	tests/engine/gradients.c \
	tests/engine/reference.c \
	tests/engine/rig.c tests/engine/rig.h \
	tests/engine/values.c \
	tests/engine/wide.c
tests_test_engine_LDADD = $(test_libraries)
tests_test_commands_SOURCES = \
	tests/commands/card.c \
	tests/commands/conditions.c \
	tests/commands/exports.c \
	tests/commands/figures.c \
	tests/commands/formats.c \
	tests/commands/gaze.c \
	tests/commands/golden.c \
	tests/commands/hub.c tests/commands/hub.h \
	tests/commands/hub_cache.c \
	tests/commands/import.c \
	tests/commands/keeping.c \
	tests/commands/language.c \
	tests/commands/limits.c \
	tests/commands/loggers.c \
	tests/commands/loopback.c tests/commands/loopback.h \
	tests/commands/masking.c \
	tests/commands/measures.c \
	tests/commands/models.c \
	tests/commands/networks.c \
	tests/commands/prediction.c \
	tests/commands/recognition.c \
	tests/commands/replies.c \
	tests/commands/safety.c \
	tests/commands/saved_models.c \
	tests/commands/servers.c \
	tests/commands/shards.c \
	tests/commands/sittings.c \
	tests/commands/survival.c \
	tests/commands/traces.c tests/commands/traces.h \
	tests/commands/tuning.c \
	tests/commands/vocabulary.c \
	tests/commands/workspace.c
tests_test_commands_CPPFLAGS = $(test_cppflags)
tests_test_commands_LDADD = $(test_libraries)
tests_test_real_SOURCES = \
	tests/real/gaze.c \
	tests/real/loggers.c \
	tests/real/models.c tests/real/models.h \
	tests/real/prediction.c \
	tests/real/studies.c \
	tests/real/summaries.c
tests_test_real_CPPFLAGS = $(test_cppflags)
tests_test_real_LDADD = $(test_libraries)

if HAVE_VTERM
test_programs += tests/test-screens
endif
tests_test_screens_SOURCES = \
	tests/screens/display.c tests/screens/display.h \
	tests/screens/gaze.c \
	tests/screens/golden.c \
	tests/screens/terminal.c \
	tests/screens/views.c
tests_test_screens_CPPFLAGS = $(test_cppflags) $(VTERM_CFLAGS)
tests_test_screens_LDADD = $(test_libraries) $(VTERM_LIBS) -lutil

check_PROGRAMS = $(test_programs)
if HAVE_CUDA
check_LIBRARIES += tests/libemulation.a
test_programs += tests/test-card tests/test-emulation
check_PROGRAMS += tests/emulated-cuda.so
endif
tests_libemulation_a_SOURCES = \
	tests/cuda/blas.c \
	tests/cuda/kernels.c \
	tests/cuda/runtime.c tests/cuda/runtime.h \
	tests/cuda/threads.c tests/cuda/threads.h
tests_libemulation_a_CFLAGS = $(module_cflags)
emulated_libraries = libcard.a tests/libemulation.a $(LIBRARIES_LIBS)
tests_test_card_SOURCES = tests/cuda/compare.c src/compute/cuda/cublas.c
tests_test_card_CFLAGS = $(module_cflags)
tests_test_card_LDFLAGS = $(CUDA_LDFLAGS)
tests_test_card_LDADD = libactlex.a $(card_libraries)
tests_test_emulation_SOURCES = tests/cuda/compare.c
tests_test_emulation_LDADD = libactlex.a $(emulated_libraries)
tests_emulated_cuda_so_SOURCES =
tests_emulated_cuda_so_LDFLAGS = $(module_ldflags)
tests_emulated_cuda_so_LDADD = $(emulated_libraries)

TESTS = $(test_programs)
LOG_DRIVER = env AM_TAP_AWK='$(AWK)' $(SHELL) $(srcdir)/build-aux/tap-driver.sh
EXTRA_DIST += tests/fuzz/entry.c tests/fuzz/run tests/fuzz/seeds
EXTRA_DIST += tests/cuda/standalone tests/golden tests/tally tests/workspaces tests/reference tests/labels tests/bench

clean-local:
	rm -rf tests/models

EXTRA_DIST += .clang-format .clang-tidy

.PHONY: docs
