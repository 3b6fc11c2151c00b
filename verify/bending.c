#include "verify/bending.h"

static const float PAIRED_WITHIN = 0.25f;  // in the figure's RMS radius

double bending_misfit(Bending *bending, double stiffness) {
  figure_describe_surrounds(&bending->view);
  bend_onto(&bending->scratch, &bending->view, &bending->scene, stiffness, &bending->bent_view);
  bend_onto(&bending->scratch, &bending->scene, &bending->view, stiffness, &bending->bent_scene);
  return (figures_misfit(&bending->bent_view, &bending->scene) +
          figures_misfit(&bending->bent_scene, &bending->view)) /
         2;
}

DendexPose bending_pose(const Bending *bending) {
  const StandardFigure *view = &bending->view, *bent = &bending->bent_view;
  Framing from = view->framing, to = bending->scene.framing;
  double x = 0, y = 0, dot = 0, cross = 0, extent = 0;
  for (int i = 0; i < view->count; i++) {
    double px = view->x[i] * from.width, py = view->y[i] * from.height;
    double qx = bent->x[i] * to.width, qy = bent->y[i] * to.height;
    x += qx / view->count;
    y += qy / view->count;
    dot += px * qx + py * qy;
    cross += px * qy - py * qx;
    extent += px * px + py * py;
  }
  Similarity by = {extent > 0 ? dot / extent : 1, extent > 0 ? cross / extent : 0};
  Feature centre = similarity_move(by, feature_at(from.x, from.y));
  return (DendexPose){to.x + x - centre.x, to.y + y - centre.y, degrees(atan2(by.sin, by.cos)),
                      hypot(by.cos, by.sin)};
}

bool bending_add_pairs(const Bending *bending, MatchState *state) {
  const StandardFigure *bent = &bending->bent_view, *scene = &bending->scene;
  for (int point = 0; point < bent->count; point++) {
    float apart;
    int partner = figure_nearest(bent, point, scene, &apart);
    if (apart > PAIRED_WITHIN * PAIRED_WITHIN ||
        figure_nearest(scene, partner, bent, &apart) != point)
      continue;
    if (!list_push(&state->pairs, (DendexPair){scene->source[partner], bent->source[point]}))
      return false;
  }
  return true;
}
