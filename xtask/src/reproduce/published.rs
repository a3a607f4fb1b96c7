//! The papers' published figures, which are only ever printed and compared with.
//!
//! `NTREECLUS_*` are from Jahanshahi and Baydogan, *nTreeClus: a Tree-based Sequence Encoder for
//! Clustering Categorical Series*. `REFERENCE_*` are from He, Xu, Sheng, Xu and Zou,
//! *Reference-Based Sequence Classification*. Each ends in the number of its table.

/// A line of column names, then a line for each row that starts with its name.
#[derive(Clone, Copy)]
pub(super) struct Published(&'static str);

impl Published {
    pub(super) fn get(self, row: &str, column: &str) -> Option<f64> {
        let mut lines = self.0.lines().map(str::split_whitespace);
        let place = lines.next()?.position(|name| name == column)?;
        lines.find(|cells| cells.clone().next() == Some(row))?.nth(place + 1)?.parse().ok()
    }
}

pub(super) const NTREECLUS_1: Published = Published(
    "             ARI    RI     1NN
    DT            0.959  0.980  0.986
    RF            0.969  0.984  0.989
    DT+position   0.898  0.949  0.978
    RF+position   0.940  0.970  0.986
    Levenshtein   0.660  0.830  0.932
    Jaro-Winkler  -0.006 0.497  0.234
    1-mers        0.377  0.688  0.740
    2-mers        0.721  0.861  0.894
    3-mers        0.891  0.945  0.958
    root-mers     0.873  0.936  0.937",
);

pub(super) const NTREECLUS_2: Published = Published(
    "             ARI    RI     1NN
    DT            0.771  0.885  0.909
    RF            0.798  0.899  0.920
    DT+position   0.707  0.853  0.903
    RF+position   0.763  0.881  0.919
    Levenshtein   0.592  0.796  0.868
    Jaro-Winkler  -0.006 0.496  0.241
    1-mers        0.355  0.677  0.728
    2-mers        0.650  0.825  0.864
    3-mers        0.773  0.886  0.907
    root-mers     0.549  0.774  0.808",
);

pub(super) const NTREECLUS_3: Published = Published(
    "             ARI    RI     1NN
    DT            0.054  0.526  0.523
    RF            0.053  0.525  0.534
    DT+position   0.870  0.935  0.952
    RF+position   0.957  0.979  0.983
    Levenshtein   0.979  0.989  0.989
    Jaro-Winkler  -0.008 0.495  0.350
    1-mers        0.006  0.503  0.609
    2-mers        0.026  0.513  0.672
    3-mers        0.200  0.600  0.707
    root-mers     0.804  0.902  0.900",
);

pub(super) const NTREECLUS_5: Published = Published(
    "             ARI    RI     1NN
    DT            0.901  0.951  0.966
    RF            0.936  0.968  0.981
    DT+position   0.880  0.940  0.959
    RF+position   0.921  0.960  0.975
    Levenshtein   0.496  0.748  0.898
    Jaro-Winkler  -0.008 0.496  0.276
    1-mers        0.129  0.565  0.706
    2-mers        0.660  0.830  0.884
    3-mers        0.892  0.946  0.961
    root-mers     0.953  0.977  0.983",
);

/// Each row has 72 batches. The name of a row is its index and the true number of clusters.
pub(super) const NTREECLUS_4: Published = Published(
    "                     fewer right more
    Silhouette/3          0     69    3
    Silhouette/6          0     66    6
    Silhouette/10         2     67    3
    Calinski-Harabasz/3   12    60    0
    Calinski-Harabasz/6   16    56    0
    Calinski-Harabasz/10  20    52    0
    Dunn/3                10    59    3
    Dunn/6                17    51    4
    Dunn/10               23    46    3",
);

pub(super) const NTREECLUS_7: Published = Published(
    "             ARI    RI
    DT            1.000  1.000
    RF            1.000  1.000
    Levenshtein   1.000  1.000
    Jaro-Winkler  -0.001 0.500
    root-mers     0.805  0.903",
);

/// The paper's Table IV holds the means of these and of [`REFERENCE_3_SCIP`].
pub(super) const REFERENCE_3: Published = Published(
    "             R-A    R-MHT  R-GAHC MiSeRe FSP    DSP
    activity/NB   0.966  0.977  0.811  1.000  0.960  0.960
    activity/DT   0.931  0.931  0.794  0.960  1.000  1.000
    activity/SVM  0.977  0.926  0.629  1.000  0.994  0.994
    activity/KNN  0.983  0.811  0.800  1.000  0.886  0.886
    aslbu/NB      0.574  0.561  0.449  0.548  0.527  0.420
    aslbu/DT      0.523  0.527  0.480  0.565  0.542  0.459
    aslbu/SVM     0.638  0.625  0.483  0.571  0.581  0.455
    aslbu/KNN     0.563  0.310  0.479  0.574  0.531  0.464
    auslan2/NB    0.322  0.330  0.334  0.304  0.292  0.145
    auslan2/DT    0.317  0.308  0.308  0.314  0.330  0.170
    auslan2/SVM   0.328  0.323  0.326  0.300  0.318  0.170
    auslan2/KNN   0.327  0.304  0.333  0.302  0.309  0.166
    context/NB    0.780  0.778  0.772  0.938  0.812  0.572
    context/DT    0.791  0.798  0.745  0.841  0.873  0.575
    context/SVM   0.939  0.937  0.755  0.927  0.868  0.577
    context/KNN   0.871  0.853  0.813  0.896  0.839  0.585
    epitope/NB    0.675  0.663  0.751  0.588  0.696  0.671
    epitope/DT    0.839  0.842  0.815  0.842  0.814  0.750
    epitope/SVM   0.855  0.838  0.769  0.834  0.758  0.716
    epitope/KNN   0.932  0.925  0.918  0.924  0.898  0.801
    gene/NB       0.998  0.997  1.000  1.000  1.000  1.000
    gene/DT       0.997  0.997  0.998  1.000  1.000  1.000
    gene/SVM      1.000  1.000  1.000  1.000  1.000  1.000
    gene/KNN      1.000  1.000  1.000  1.000  1.000  1.000
    news/NB       0.754  0.765  0.645  0.866  0.595  0.714
    news/DT       0.719  0.724  0.654  0.837  0.793  0.767
    news/SVM      0.975  0.969  0.874  0.905  0.771  0.775
    news/KNN      0.856  0.350  0.756  0.732  0.544  0.761
    pioneer/NB    0.977  0.931  0.796  0.891  0.932  0.852
    pioneer/DT    0.883  0.870  0.826  0.988  0.964  0.926
    pioneer/SVM   0.980  0.952  0.638  0.989  0.983  0.930
    pioneer/KNN   0.990  0.477  0.828  0.975  0.933  0.926
    question/NB   0.846  0.828  0.840  0.870  0.763  0.763
    question/DT   0.889  0.881  0.877  0.885  0.822  0.759
    question/SVM  0.949  0.947  0.868  0.902  0.814  0.763
    question/KNN  0.895  0.879  0.889  0.897  0.819  0.762
    reuters/NB    0.892  0.893  0.808  0.903  0.831  0.765
    reuters/DT    0.878  0.878  0.843  0.912  0.903  0.897
    reuters/SVM   0.976  0.970  0.858  0.962  0.933  0.915
    reuters/KNN   0.958  0.452  0.918  0.899  0.894  0.900
    robot/NB      0.871  0.866  0.832  0.826  0.735  0.718
    robot/DT      0.880  0.879  0.871  0.900  0.843  0.742
    robot/SVM     0.955  0.952  0.902  0.913  0.780  0.723
    robot/KNN     0.947  0.947  0.942  0.937  0.860  0.743
    skating/NB    0.281  0.271  0.197  0.290  0.240  N/A
    skating/DT    0.258  0.215  0.204  0.258  0.272  N/A
    skating/SVM   0.375  0.277  0.208  0.293  0.299  N/A
    skating/KNN   0.290  0.203  0.245  0.241  0.191  N/A
    unix/NB       0.718  0.764  0.772  0.768  0.699  0.607
    unix/DT       0.887  0.883  0.874  0.899  0.819  0.750
    unix/SVM      0.927  0.921  0.906  0.915  0.820  0.748
    unix/KNN      0.869  0.822  0.865  0.873  0.803  0.745
    webkb/NB      0.710  0.720  0.641  0.845  0.701  0.833
    webkb/DT      0.820  0.821  0.788  0.874  0.869  0.862
    webkb/SVM     0.954  0.952  0.880  0.927  0.895  0.869
    webkb/KNN     0.887  0.544  0.851  0.779  0.843  0.858",
);

pub(super) const REFERENCE_3_SCIP: Published = Published(
    "         SCIS_HAR SCIS_MA
    activity  0.967    1.000
    aslbu     0.553    0.536
    auslan2   0.200    0.175
    context   0.796    0.867
    epitope   0.705    0.721
    gene      1.000    1.000
    news      0.910    0.918
    pioneer   0.975    0.975
    question  0.846    0.837
    reuters   0.957    0.956
    robot     0.817    0.819
    skating   0.189    0.191
    unix      0.857    0.842
    webkb     0.894    0.901",
);

/// Its columns for the Jaccard coefficient are those of Table IV.
pub(super) const REFERENCE_5: Published = Published(
    "   R-A-S    R-A-N    R-MHT-S  R-MHT-N  R-GAHC-S R-GAHC-N
    NB  0.675    0.718    0.677    0.711    0.672    0.674
    DT  0.733    0.747    0.723    0.744    0.702    0.703
    SVM 0.793    0.837    0.779    0.829    0.746    0.762
    KNN 0.752    0.802    0.738    0.773    0.706    0.749",
);

#[cfg(test)]
mod tests {
    use super::*;
    use crate::reproduce::{data::SETS, report::mean};

    #[test]
    fn table_3_averages_to_table_4() {
        let table_4 = Published(
            "   R-A    R-MHT  R-GAHC MiSeRe FSP    DSP
            NB  0.740  0.739  0.689  0.760  0.699  0.694
            DT  0.758  0.754  0.720  0.791  0.775  0.743
            SVM 0.845  0.828  0.721  0.817  0.772  0.741
            KNN 0.812  0.634  0.760  0.788  0.739  0.738",
        );
        for head in ["NB", "DT", "SVM", "KNN"] {
            for method in ["R-A", "R-MHT", "R-GAHC", "MiSeRe", "FSP", "DSP"] {
                let cells = SETS.map(|set| REFERENCE_3.get(&format!("{set}/{head}"), method));
                let gap = mean(cells.into_iter().flatten()) - table_4.get(head, method).unwrap();
                assert!(gap.abs() < 0.001, "{method} with {head}: {gap}");
            }
        }
    }
}
