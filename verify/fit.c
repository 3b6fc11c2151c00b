#include "verify/fit.h"

#include "verify/placement.h"

void moments_add(Moments *moments, const Aligner *aligner, DendexPair pair) {
  double px = aligner->model.x[pair.view], py = aligner->model.y[pair.view];
  double qx = aligner->scene.x[pair.scene], qy = aligner->scene.y[pair.scene];
  moments->count++;
  moments->px += px;
  moments->py += py;
  moments->qx += qx;
  moments->qy += qy;
  moments->pp += px * px + py * py;
  moments->qq += qx * qx + qy * qy;
  moments->dot += px * qx + py * qy;
  moments->cross += px * qy - py * qx;
}

Fit moments_fit(const Moments *m, const Aligner *aligner) {
  Frame frame = aligner->frame;
  double share = 1 / m->count, px = m->px * share, py = m->py * share, qx = m->qx * share,
         qy = m->qy * share;
  double pp = m->pp - m->px * px - m->py * py, qq = m->qq - m->qx * qx - m->qy * qy;
  double dot = m->dot - m->px * qx - m->py * qy, cross = m->cross - m->px * qy + m->py * qx;
  double norm = frame == FRAME_PAIR_SCALE ? pp : sqrt(dot * dot + cross * cross);
  bool turns = frame >= FRAME_ORIENT && norm > 0;
  double cos = turns ? dot / norm : 1, sin = turns ? cross / norm : 0;
  double x = qx - (cos * px - sin * py), y = qy - (sin * px + cos * py);
  double extent = (cos * cos + sin * sin) * pp;
  Fit fit = {{(float)cos, (float)sin, (float)x, (float)y},
             qq + extent - 2 * (cos * dot + sin * cross),
             extent};
  if (frame == FRAME_NONE) {
    fit.placement = placement_unmoved(aligner);
    fit.residual += m->count * squared((float)x - fit.placement.x, (float)y - fit.placement.y);
  }
  return fit;
}

Fit fit_pairs(const Aligner *aligner, size_t count) {
  Moments moments = {0};
  for (size_t i = 0; i < count; i++) moments_add(&moments, aligner, aligner->pairs[i]);
  return count ? moments_fit(&moments, aligner) : (Fit){aligner->placement};
}

DendexPose aligner_pose(const Aligner *aligner, Placement by) {
  if (aligner->frame == FRAME_NONE) return (DendexPose){0, 0, 0, 1};
  Spread model = aligner->model.spread, scene = aligner->scene.spread;
  return (DendexPose){scene.x + by.x * aligner->unit - (by.cos * model.x - by.sin * model.y),
                      scene.y + by.y * aligner->unit - (by.sin * model.x + by.cos * model.y),
                      degrees(atan2((double)by.sin, (double)by.cos)),
                      aligner->frame == FRAME_PAIR_SCALE ? sqrtf(squared(by.cos, by.sin)) : 1};
}
