// Verification: checks what the network proposes against the stored views (section 3's MATCH).
#pragma once

#include "base/stage.h"
#include "signal/views.h"
#include "verify/align.h"

typedef enum { MATCH_RIGID, MATCH_ELASTIC, MATCH_PROJECTION } MatchKind;

typedef struct {
  MatchKind match;
  double tolerance, false_alarms, coverage;
  int64_t shortlist;
} VerifyParams;

typedef struct {
  VerifyParams params;
  Views views;
} Verifier;

extern const Stage verify_stage;

typedef struct {
  double log_false_alarms;  // matches this good that chance would give; infinite if none was found
  int64_t view;
  DendexPose pose;
  size_t first_pair, pair_count;  // in the matcher's `pairs`
} Match;

static const Match NO_MATCH = {.log_false_alarms = INFINITY, .view = -1};

// One thread's state. All zeros will do to start.
typedef struct {
  const Verifier *verifier;
  Aligner aligner;
  LIST(DendexPair) pairs;  // of every match in this scene
  LIST(uint32_t) companions;
  // For drawings. `drawing` is NULL otherwise.
  const Drawing *drawing;
  Drawing view;
  LIST(int32_t) partners;
  CornerHistogram gist;
  double gap;
  bool failed;  // memory ran out
} Matcher;

void matcher_begin(Matcher *matcher, const Verifier *verifier, Frame frame, Sight sight);

// Says that the scene is the vertices of this drawing, and that views are to be joined likewise.
void matcher_see_drawing(Matcher *matcher, const Drawing *drawing, double gap);

// The views within an angle of a viewpoint, and those that have none.
typedef struct {
  Viewpoint around;
  double degrees;
} Links;

static const Links ALL_VIEWS = {.degrees = INFINITY};

enum { LONGEST_SHORTLIST = 256 };

// Keeps the least `most` keys in order, and gives their number. `keys` has room for one more.
size_t shortlist_offer(uint64_t *keys, size_t count, size_t most, uint64_t key);

// MATCH: extends a configuration to the best match with a view of the object. It stops at the first
// view whose false alarms are under the limit. Of drawings it tries the linked views whose gist is
// nearest the scene's, and gives the best.
Match verify_match(Matcher *matcher, uint32_t object, const Configuration *configuration,
                   Links links, double log_limit);

// The features that lie where the object's first fitting view expects them, without fit or verdict.
// They last until the matcher's next call. A drawing has too many views to expect any.
size_t verify_expect(Matcher *matcher, uint32_t object, const Configuration *configuration,
                     const DendexPair **pairs);

void matcher_free(Matcher *matcher);
