/* Classifies a program's I/O requests while it runs, with a model from 'tickwire classify train'.
 * The verdicts are sensors. For C99 and later and for C++, on Linux; build with 'tickwire cc'.
 * docs/guide/classifiers.md explains it.
 *
 *     tw_classifier *classifier = tw_classifier_open("io.model", "file=mesh");
 *     if (!classifier)
 *         fprintf(stderr, "%s\n", tw_classifier_error());
 *     ...
 *     tw_classify(classifier, offset, size);
 *
 * A classifier follows one stream of requests, and is for one thread at a time. All calls take NULL
 * for one, and then do nothing. Without a recording and with -DTICKWIRE_OFF there are verdicts
 * still, but no sensors. */
#ifndef TICKWIRE_CLASSIFIER_H
#define TICKWIRE_CLASSIFIER_H

#pragma GCC system_header

#include <stdint.h>
#include <tickwire_steering.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct tw_classifier tw_classifier;

enum tw_classifier_verdict {
    TW_PATTERN,
    TW_REQUEST_SIZE
};

/* The caller names these, so that a program without the runtime links too. */
tw_classifier *tw_classifier_open_(const char *path, const char *tags,
                                   tw_sensor *(*make)(const struct tw_sensor_options *, size_t),
                                   void (*sense)(tw_sensor *, double), void (*end)(tw_sensor *));

/* The tags are the sensors', or NULL. Gives NULL if the model cannot be read. */
#ifdef TICKWIRE_OFF
#define tw_classifier_open(path, tags) tw_classifier_open_(path, tags, NULL, NULL, NULL)
#else
#define tw_classifier_open(path, tags)                                                             \
    tw_classifier_open_(path, tags, tw_sensor_new_, tw_sense_value_, tw_sensor_free_)
#endif

/* Why this thread's last tw_classifier_open failed. */
const char *tw_classifier_error(void);

/* Takes the next request. Not zero if that fills a window, so that there are new verdicts. */
int tw_classify(tw_classifier *classifier, uint64_t offset, uint64_t size);

/* The latest class, which is the classifier's text, and its probability. They are NULL and 0 before
 * the first window is full, and if the model lacks that verdict. */
const char *tw_classifier_label(const tw_classifier *classifier, enum tw_classifier_verdict which);
double tw_classifier_confidence(const tw_classifier *classifier, enum tw_classifier_verdict which);

void tw_classifier_close(tw_classifier *classifier);

#ifdef __cplusplus
}
#endif

#endif
